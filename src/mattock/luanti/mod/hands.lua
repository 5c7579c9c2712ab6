-- The hotbar, and digging, placing and using, through the same callbacks as a client's clicks.
local import = ...
local agents, clock, config, movement = import("agents"), import("clock"), import("config"), import("movement")

local hands = {}

local PLACE_TICKS, PUNCH_TICKS = 5, 4

local function ticks_in(seconds)
	return math.ceil(seconds / clock.STEP - 1e-3)
end

function hands.pointed(agent, item)
	local definition = item:get_definition()
	local reach = definition.range or core.registered_items[""].range or 4
	local eye = vector.offset(agent.position, 0, agent.properties.eye_height, 0)
	local far = vector.add(eye, vector.multiply(agent.object:get_look_dir(), reach))
	for thing in core.raycast(eye, far, false, definition.liquids_pointable) do
		far = thing.intersection_point
		local node = {type = "node", under = thing.under, above = thing.above}
		return agents.first_object_between(eye, far, agent) or node
	end
	return agents.first_object_between(eye, far, agent) or {type = "nothing"}
end

local function keep(agent, item)
	if item then
		agent.object:set_wielded_item(item)
	end
end

local function dig_seconds(agent, item, definition)
	local params = core.get_dig_params(definition.groups, item:get_tool_capabilities(), item:get_wear())
	if not params.diggable then
		local hand = agent.inventory:get_size("hand") > 0 and agent.inventory:get_stack("hand", 1) or ItemStack("")
		params = core.get_dig_params(definition.groups, hand:get_tool_capabilities())
	end
	return params.diggable and params.time
end

local function dig(agent, item, thing)
	local at = thing.under
	local node = core.get_node(at)
	local definition = core.registered_nodes[node.name] or core.nodedef_default
	if not (agent.digging and vector.equals(agent.digging.at, at) and agent.digging.name == node.name) then
		agent.digging = {at = at, name = node.name, ticks = 0, progress = 0}
		if definition.on_punch then
			definition.on_punch(vector.copy(at), node, agent.object, thing)
		end
	end
	local digging, seconds = agent.digging, dig_seconds(agent, item, definition)
	if not seconds or core.get_node(at).name ~= node.name then
		return
	end
	digging.ticks = digging.ticks + 1
	digging.progress = digging.ticks / math.max(ticks_in(seconds), 1)
	if digging.progress >= 1 then
		agent.digging = nil
		local pause = config.dig_pause or ticks_in(seconds == 0 and 0.15 or math.min(seconds / 5, 0.3))
		agent.next_dig = clock.ticks + pause + 1
		definition.on_dig(vector.copy(at), node, agent.object)
	end
end

local function punch(agent, item, target)
	local rested, capabilities = (clock.ticks - agent.last_punch) * clock.STEP, item:get_tool_capabilities()
	agent.last_punch, agent.next_dig = clock.ticks, clock.ticks + PUNCH_TICKS
	local wear = target:punch(agent.object, rested, capabilities, agent.object:get_look_dir())
	if wear and wear > 0 then
		item = agent.object:get_wielded_item()
		item:add_wear(wear)
		keep(agent, item)
	end
end

local function would_trap_itself(agent, item, thing)
	local under = core.registered_nodes[core.get_node(thing.under).name] or core.nodedef_default
	local is_clicked = under.on_rightclick and not agent.keys.sneak
	local placed = core.registered_nodes[item:get_name()]
	return placed and placed.walkable and not is_clicked
		and movement.occupies(agent, under.buildable_to and thing.under or thing.above)
end

local function place(agent, item, thing)
	local definition = item:get_definition()
	agent.next_place = clock.ticks + PLACE_TICKS
	if thing.type ~= "node" then
		keep(agent, definition.on_secondary_use and definition.on_secondary_use(item, agent.object, thing))
		if thing.ref then
			thing.ref:right_click(agent.object)
		end
	elseif definition.on_place and not would_trap_itself(agent, item, thing) then
		keep(agent, (definition.on_place(item, agent.object, thing)))
	end
end

-- With no menus, this is how an agent reaches the rest of its inventory.
local function bring_up_next_row(agent)
	local stacks = agent.inventory:get_list("main")
	for _ = 1, agent.hotbar_size do
		table.insert(stacks, table.remove(stacks, 1))
	end
	agent.inventory:set_list("main", stacks)
end

-- The keys that act once, at the start of a step.
function hands.arrange(agent)
	local keys = agent.keys
	if keys.next_row then
		bring_up_next_row(agent)
	end
	local slot = keys.slot and keys.slot <= agent.hotbar_size and keys.slot or agent.slot
	agent.slot = (slot - 1 + (keys.next_slot and 1 or 0) - (keys.previous_slot and 1 or 0)) % agent.hotbar_size + 1
	local item = keys.drop and agent.object:get_wielded_item()
	if item and not item:is_empty() and item:get_definition().on_drop then
		keep(agent, item:get_definition().on_drop(item, agent.object, vector.copy(agent.position)))
	end
end

function hands.act(agent)
	local keys, before = agent.keys, agent.keys_before
	local digs = keys.dig and clock.ticks >= agent.next_dig
	local places = keys.place and (not before.place or clock.ticks >= agent.next_place)
	local item = (digs or places) and agent.object:get_wielded_item()
	local thing = item and hands.pointed(agent, item)
	local on_use = item and item:get_definition().on_use
	if digs and not on_use and thing.type == "node" then
		return dig(agent, item, thing)
	end
	agent.digging = nil
	if digs and on_use and not before.dig then
		keep(agent, on_use(item, agent.object, thing))
	elseif digs and not on_use and thing.ref then
		punch(agent, item, thing.ref)
	elseif places then
		place(agent, item, thing)
	end
end

return hands
