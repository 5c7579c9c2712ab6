-- The methods that make an agent a player in the eyes of other mods. Each takes the agent in place of its object.
local import = ...
local config, signals = import("config"), import("signals")

local methods = {}

local CONTROLS = {"up", "down", "left", "right", "jump", "aux1", "sneak", "dig", "place", "zoom"}
local LOOKS = {
	override_day_night_ratio = "get_day_night_ratio", set_sky = "get_sky", set_sun = "get_sun",
	set_moon = "get_moon", set_stars = "get_stars", set_clouds = "get_clouds", set_lighting = "get_lighting",
}

local function merge(into, changes)
	for key, value in pairs(changes or {}) do
		into[key] = value
	end
end

function methods.is_player() return true end
function methods.get_luaentity() end
function methods.remove() end
function methods.get_player_name(agent) return agent.name end
function methods.get_pos(agent) return vector.copy(agent.position) end
function methods.get_velocity(agent) return vector.copy(agent.velocity) end
function methods.add_velocity(agent, change) agent.velocity = vector.add(agent.velocity, change) end
function methods.add_pos(agent, shift) agent.object:set_pos(vector.add(agent.position, shift)) end
function methods.get_look_horizontal(agent) return agent.yaw end
function methods.get_look_vertical(agent) return agent.pitch end
function methods.get_look_yaw(agent) return agent.yaw + math.pi / 2 end
function methods.get_look_pitch(agent) return -agent.pitch end
function methods.set_look_horizontal(agent, yaw) agent.yaw = yaw % (2 * math.pi) end
function methods.set_look_vertical(agent, pitch) agent.pitch = math.max(-math.pi / 2, math.min(pitch, math.pi / 2)) end
function methods.get_inventory(agent) return agent.inventory end
function methods.get_wield_list() return "main" end
function methods.get_wield_index(agent) return agent.slot end
function methods.get_wielded_item(agent) return agent.inventory:get_stack("main", agent.slot) end
function methods.set_wielded_item(agent, item) return agent.inventory:set_stack("main", agent.slot, item) end
function methods.hud_get_hotbar_itemcount(agent) return agent.hotbar_size end
function methods.hud_set_hotbar_itemcount(agent, count) agent.hotbar_size = math.max(count, 1) end
function methods.get_meta(agent) return agent.meta end
function methods.get_attribute(agent, key) return agent.meta:get(key) end
function methods.set_attribute(agent, key, value) agent.meta:set_string(key, value or "") end
function methods.get_hp(agent) return agent.health end
function methods.get_breath(agent) return agent.breath end
function methods.get_physics_override(agent) return table.copy(agent.physics) end
function methods.set_physics_override(agent, changes) merge(agent.physics, changes) end
function methods.get_properties(agent) return table.copy(agent.properties) end
function methods.get_eye_offset() return vector.new(0, 0, 0), vector.new(0, 0, 0), vector.new(0, 0, 0) end
function methods.get_fov() return 0, false, 0 end
function methods.get_inventory_formspec() return "" end
function methods.get_formspec_prepend() return "" end
function methods.hud_get_flags(agent) return table.copy(agent.hud_flags) end
function methods.hud_set_flags(agent, flags) merge(agent.hud_flags, flags) end
function methods.hud_get(agent, id) return agent.hud[id] and table.copy(agent.hud[id]) end
function methods.hud_get_all(agent) return table.copy(agent.hud) end

function methods.set_pos(agent, position)
	agent.position, agent.on_ground = vector.new(position.x, position.y, position.z), false
end

methods.move_to, methods.getpos, methods.setpos = methods.set_pos, methods.get_pos, methods.set_pos
methods.get_player_velocity, methods.add_player_velocity = methods.get_velocity, methods.add_velocity

function methods.get_look_dir(agent)
	local level = math.cos(agent.pitch)
	return vector.new(-math.sin(agent.yaw) * level, -math.sin(agent.pitch), math.cos(agent.yaw) * level)
end

function methods.get_player_control(agent)
	local pressed = {LMB = agent.keys.dig or false, RMB = agent.keys.place or false}
	for _, key in ipairs(CONTROLS) do
		pressed[key] = agent.keys[key] or false
	end
	return pressed
end

function methods.get_player_control_bits(agent)
	local bits = 0
	for index, key in ipairs(CONTROLS) do
		bits = bits + (agent.keys[key] and 2 ^ (index - 1) or 0)
	end
	return bits
end

function methods.set_properties(agent, changes, set_entity_properties)
	merge(agent.properties, table.copy(changes))
	-- Nothing else may move the body, and a camera that is alone with it should not see it.
	local shown = table.copy(agent.properties)
	merge(shown, {physical = false, static_save = false, is_visible = config.shows_agents, hp_max = 20})
	set_entity_properties(agent.object, shown)
end

-- The engine's own bars for health and breath listen to these.
local function tell(agent, event)
	for _, callback in ipairs(core.registered_playerevents) do
		callback(agent.object, event)
	end
end

function methods.set_breath(agent, breath)
	breath = math.max(0, math.min(breath, agent.properties.breath_max))
	if breath ~= agent.breath then
		agent.breath = breath
		tell(agent, "breath_changed")
	end
end

function methods.set_hp(agent, health, reason)
	local change = math.floor(health + 0.5) - agent.health
	if change == 0 or agent.health == 0 or (change < 0 and not core.settings:get_bool("enable_damage")) then
		return
	end
	reason = type(reason) == "table" and reason or {}
	reason.type, reason.from = reason.type or "set_hp", reason.from or "mod"
	change = core.registered_on_player_hpchange(agent.object, change, reason)
	agent.health = math.max(0, math.min(agent.health + change, agent.properties.hp_max))
	tell(agent, "health_changed")
	local actor = signals.actor
	signals.actor = agent.name -- a death is the victim's news, whoever struck
	for _, callback in ipairs(agent.health == 0 and core.registered_on_dieplayers or {}) do
		callback(agent.object, reason)
	end
	signals.actor = actor
end

-- What follows is shown by the agent's cameras, which compare these tables with the ones that they last showed.

local function change_hud(agent, id, element)
	agent.hud = table.copy(agent.hud)
	agent.hud[id] = element
	return id
end

function methods.hud_add(agent, element)
	agent.hud_count = agent.hud_count + 1
	return change_hud(agent, agent.hud_count, table.copy(element))
end

function methods.hud_remove(agent, id)
	change_hud(agent, id, nil)
end

function methods.hud_change(agent, id, field, value)
	local element = methods.hud_get(agent, id)
	if element then
		element[field] = value
		change_hud(agent, id, element)
	end
end

for setter, getter in pairs(LOOKS) do
	methods[setter] = function(agent, value)
		if type(value) == "table" and type(agent.looks[setter]) == "table" then
			local changes = value
			value = table.copy(agent.looks[setter])
			merge(value, changes)
		end
		agent.looks[setter] = type(value) == "table" and table.copy(value) or value
	end
	methods[getter] = function(agent)
		local value = agent.looks[setter]
		return setter == "override_day_night_ratio" and value or setter:find("^set") and table.copy(value or {}) or nil
	end
end

return {methods = methods, LOOKS = LOOKS}
