-- All that Python can ask for. None of it takes Lua to run.
local import = ...
local arena, clock, config, link = import("arena"), import("clock"), import("config"), import("link")
local clients, cameras, agents = import("clients"), import("cameras"), import("agents")
local hands, hazards, movement = import("hands"), import("hazards"), import("movement")
local signals, resetting = import("signals"), import("resetting")

local commands = {}
local events = {}

local function note(kind, position, name, player)
	local agent = player and agents.of(player)
	events[#events + 1] = {kind, agent and agent.index or -1, name, position.x, position.y, position.z, clock.ticks}
end

core.register_on_dignode(function(position, node, digger) note("break", position, node.name, digger) end)
core.register_on_placenode(function(position, node, placer) note("place", position, node.name, placer) end)
core.register_on_dieplayer(function(player, reason) note("die", player:get_pos(), reason.type, player) end)

local function contents_of(agent)
	local stacks = {}
	for slot, stack in ipairs(agent.inventory:get_list("main")) do
		stacks[slot] = {stack:get_name(), stack:get_count()}
	end
	return stacks
end

local function describe(agent)
	local at, velocity = agent.position, agent.velocity
	return {
		at.x, at.y, at.z, velocity.x, velocity.y, velocity.z, math.deg(agent.yaw), math.deg(agent.pitch),
		agent.on_ground, agent.in_liquid, agent.health, agent.breath, agent.slot,
		agent.digging and agent.digging.progress or 0, agent.properties.eye_height,
		agent.reward or 0, agent.has_ended or false, agent.info or "", config.reports_inventory and contents_of(agent),
	}
end

local function report()
	local result = {bodies = {}, events = events[1] and events, map_may_have_changed = arena.may_have_changed()}
	for index, agent in ipairs(agents.list) do
		agents.place_body(agent)
		result.bodies[index] = describe(agent)
	end
	result.has_entities = #arena.entities() > 0
	result.time_of_day = core.get_timeofday()
	events = {}
	return result
end

-- Lets the engine run: it reads its network, moves entities, and tells clients of both.
function commands.turn()
	signals.actor = clients.has_guests() and signals.NOBODY or signals.EVERYONE
	return link.AFTER_A_TURN
end

function commands.is_there() end

function commands.load()
	arena.load()
end

function commands.is_loaded()
	return arena.is_loaded()
end

function commands.begin()
	arena.remember()
	core.set_timeofday(config.time_of_day)
	local nodes, items = {}, {}
	for name, definition in pairs(core.registered_nodes) do
		local groups = {}
		for group, rating in pairs(definition.groups) do
			groups[#groups + 1] = rating ~= 0 and group or nil
		end
		nodes[name] = {id = core.get_content_id(name), walkable = definition.walkable and true, groups = groups[1] and groups}
	end
	for name in pairs(core.registered_items) do
		items[#items + 1] = name
	end
	return {
		version = core.get_version().string, nodes = nodes, items = items, low = arena.low, high = arena.high,
		mods = core.get_modnames(), mods_that_reset = resetting.mods[1] and resetting.mods,
	}
end

function commands.reset(request)
	signals.actor = signals.NOBODY
	agents.dismiss_all()
	arena.restore()
	clock.rewind()
	math.randomseed(request.seed)
	core.set_timeofday(config.time_of_day)
	resetting.run()
	local dice = PcgRandom(request.seed)
	for _, name in ipairs(config.agents) do
		local position = config.spawn and vector.copy(config.spawn) or arena.choose_spawn(dice)
		signals.actor = name
		agents.join(name, position, config.spawn and 0 or math.rad(dice:next(0, 359)))
	end
	for _, agent in ipairs(agents.list) do
		movement.settle(agent)
		agent.info = select(3, signals.of(agent.name))
	end
	clients.meeting_place = agents.list[1].position
	signals.clear()
	events = {}
	return report()
end

local function act(agent, is_first_tick)
	local keys = agent.keys
	signals.actor = agent.name
	if is_first_tick then
		hands.arrange(agent)
	end
	agent.yaw = (agent.yaw - math.rad(keys.yaw or 0)) % (2 * math.pi)
	local pitch = math.deg(agent.pitch) + (keys.pitch or 0)
	agent.pitch = math.rad(math.max(keys.lowest_pitch or -90, math.min(pitch, keys.highest_pitch or 90)))
	hazards.endure(agent, movement.move(agent))
	agents.place_body(agent)
	hands.act(agent)
	agent.keys_before = keys
end

-- An agent whose episode has ended stands still. Returns whether any has not.
local function tick(is_first)
	for _, agent in ipairs(agents.list) do
		if not agent.has_ended then
			act(agent, is_first)
		end
	end
	signals.actor = signals.EVERYONE
	clock.tick()
	local goes_on = false
	for _, agent in ipairs(agents.list) do
		if not agent.has_ended then
			local reward, is_terminal, info = signals.of(agent.name)
			agent.reward, agent.info = agent.reward + reward, info or agent.info
			agent.has_ended = is_terminal or agent.health == 0
			goes_on = goes_on or not agent.has_ended
		end
	end
	signals.clear()
	return goes_on
end

function commands.step(request)
	for index, agent in ipairs(agents.list) do
		agent.keys, agent.reward, agent.info = agent.has_ended and {} or request.keys[index], 0, nil
	end
	local ticks = 0
	repeat
		ticks = ticks + 1
	until not tick(ticks == 1) or ticks == request.ticks
	local result = report()
	result.ticks = ticks
	return result
end

-- Sends the map blocks that have changed to every client, and returns their corners and perhaps their nodes.
function commands.share_map()
	local changes = {}
	arena.each_change(function(block, contents)
		clients.send(block)
		changes[#changes + 1] = {block.low, config.reports_nodes and table.concat(contents, " ") or ""}
	end)
	return changes[1] and changes
end

commands.expect_camera, commands.aim_camera = cameras.expect, cameras.aim

function commands.has_joined(request)
	return cameras.has_joined(request.name)
end

function commands.node(request)
	return core.get_node(request.position).name
end

function commands.fill(request)
	local positions, low, high = {}, vector.sort(request.first, request.last)
	for x = low.x, high.x do
		for y = low.y, high.y do
			for z = low.z, high.z do
				positions[#positions + 1] = vector.new(x, y, z)
			end
		end
	end
	local node = {name = request.name, param2 = request.param2}
	if positions[2] then
		core.bulk_set_node(positions, node)
	else
		core.set_node(positions[1], node)
	end
	return report()
end

function commands.teleport(request)
	local agent = agents.list[request.agent + 1]
	agent.object:set_pos(request.position)
	agent.object:set_look_horizontal(math.rad(request.yaw))
	agent.object:set_look_vertical(math.rad(request.pitch))
	movement.settle(agent)
	return report()
end

-- Returns how many did not fit.
function commands.give(request)
	local inventory, left = agents.list[request.agent + 1].inventory, request.count
	local stack = ItemStack(request.name)
	while left > 0 and inventory:room_for_item("main", request.name) do
		stack:set_count(math.min(left, stack:get_stack_max()))
		left = left - stack:get_count() + inventory:add_item("main", stack):get_count()
	end
	return left
end

function commands.inventory(request)
	return contents_of(agents.list[request.agent + 1])
end

function commands.target(request)
	local agent = agents.list[request.agent + 1]
	return hands.pointed(agent, agent.object:get_wielded_item()).under
end

commands.report = report

return commands
