-- An agent is an entity that passes for a player. So it needs no client, and acts the same with one or without.
local import = ...
local config, methods = import("config"), import("player_methods").methods

local agents = {list = {}}

local by_object, by_name = {}, {}
local LISTS = {main = 32, craft = 9, craftpreview = 1, craftresult = 1}
local PROPERTIES = {
	hp_max = 20, breath_max = 10, eye_height = 1.625, zoom_fov = 0, pointable = true, backface_culling = true,
	collisionbox = {-0.3, 0, -0.3, 0.3, 1.77, 0.3}, selectionbox = {-0.3, 0, -0.3, 0.3, 1.77, 0.3},
	visual = "upright_sprite", visual_size = {x = 1, y = 4}, -- an entity's sprite is centred on its feet
	textures = {"[combine:16x64:0,0=player.png", "[combine:16x64:0,0=player_back.png"},
}
-- The engine's own callbacks come first in each list, and want a client.
local ENGINES_OWN = {
	newplayers = #core.registered_on_newplayers, joinplayers = #core.registered_on_joinplayers,
	leaveplayers = #core.registered_on_leaveplayers,
}

core.register_entity("mattock:agent", {
	initial_properties = {static_save = false, is_visible = false},
	on_punch = function(self, puncher, rested, capabilities, direction, damage)
		local is_handled = false
		for _, callback in ipairs(core.registered_on_punchplayers) do
			is_handled = callback(self.object, puncher, rested, capabilities, direction, damage) or is_handled
		end
		if not is_handled then
			self.object:set_hp(self.object:get_hp() - damage, {type = "punch", object = puncher})
		end
		return true
	end,
	on_rightclick = function(self, clicker)
		for _, callback in ipairs(core.registered_on_rightclickplayers) do
			callback(self.object, clicker)
		end
	end,
})

local plain = {}

-- All objects share one table of methods, which only an object can lead us to.
local function take_over_methods(object)
	local shared = getmetatable(object)
	for name, method in pairs(methods) do
		local original = shared[name]
		plain[name] = original
		shared[name] = function(self, ...)
			local agent = by_object[self]
			if not agent then
				return original(self, ...)
			elseif name == "set_properties" then
				return method(agent, ..., original)
			end
			return method(agent, ...)
		end
	end
end

local function announce(event, agent)
	local callbacks = core["registered_on_" .. event]
	for index = ENGINES_OWN[event] + 1, #callbacks do
		callbacks[index](agent.object)
	end
end

function agents.join(name, position, yaw)
	local object = assert(core.add_entity(position, "mattock:agent"), "the spawn point is not loaded")
	if not next(plain) then
		take_over_methods(object)
	end
	local inventory = core.create_detached_inventory("mattock_" .. name, {}, name)
	for list, size in pairs(LISTS) do
		inventory:set_size(list, size)
	end
	inventory:set_width("craft", 3)
	local holder = ItemStack("air") -- for its metadata, which has the same methods as a player's
	local agent = {
		name = name, index = #agents.list, object = object, inventory = inventory, holder = holder, meta = holder:get_meta(),
		position = position, velocity = vector.new(0, 0, 0), yaw = yaw, pitch = 0, on_ground = true, in_liquid = false,
		health = PROPERTIES.hp_max, breath = PROPERTIES.breath_max, slot = 1, hotbar_size = 8,
		keys = {}, keys_before = {}, next_dig = 0, next_place = 0, last_punch = -1000,
		physics = {speed = 1, jump = 1, gravity = 1, sneak = true}, properties = {}, looks = {}, hud = {}, hud_count = 0,
		hud_flags = {hotbar = true, healthbar = true, crosshair = true, wielditem = true, breathbar = true},
	}
	agents.list[#agents.list + 1], by_object[object], by_name[name] = agent, agent, agent
	object:set_properties(PROPERTIES)
	object:set_armor_groups({fleshy = 100})
	if not core.player_exists(name) then
		core.get_auth_handler().create_auth(name, "")
	end
	announce("newplayers", agent)
	announce("joinplayers", agent)
end

function agents.dismiss_all()
	while #agents.list > 0 do
		local agent = agents.list[#agents.list]
		announce("leaveplayers", agent)
		agents.list[#agents.list], by_object[agent.object], by_name[agent.name] = nil, nil, nil
		agent.object:remove()
	end
end

function agents.of(object)
	return by_object[object]
end

-- Put the entity where the agent is, for the engine's searches and for those who look on.
-- It steps back as the agent looks down, or its chest would fill the view.
function agents.place_body(agent)
	local back = config.shows_agents and 0.5 * math.sin(math.max(agent.pitch, 0)) or 0
	plain.set_pos(agent.object, vector.offset(agent.position, back * math.sin(agent.yaw), 0, -back * math.cos(agent.yaw)))
	agent.object:set_yaw(agent.yaw)
end

function agents.first_object_between(eye, far, looker)
	for thing in core.raycast(eye, far, true, false) do
		if thing.ref and thing.ref ~= looker.object then
			return {type = "object", ref = thing.ref}
		end
	end
end

local get_connected_players, get_player_by_name = core.get_connected_players, core.get_player_by_name
local get_player_information, get_inventory = core.get_player_information, core.get_inventory

core.get_connected_players = function()
	local players = get_connected_players()
	for index, agent in ipairs(agents.list) do
		table.insert(players, index, agent.object)
	end
	return players
end

core.get_player_by_name = function(name)
	return by_name[name] and by_name[name].object or get_player_by_name(name)
end

core.get_player_information = function(name)
	local made_up = {address = "127.0.0.1", ip_version = 4, lang_code = "", protocol_version = 41, formspec_version = 6}
	return by_name[name] and made_up or get_player_information(name)
end

core.get_inventory = function(location)
	local agent = location.type == "player" and by_name[location.name]
	return agent and agent.inventory or get_inventory(location)
end

return agents
