-- Puts clients at the agents' eyes. A stamp of colour, in rows that Python crops, says which request a frame shows.
local import = ...
local agents, arena, clients = import("agents"), import("arena"), import("clients")
local LOOKS = import("player_methods").LOOKS

local cameras = {}

local by_name = {}
local STEEPEST = math.rad(89.5)
local HUD_TYPE = core.features.hud_def_type_field and "type" or "hud_elem_type"

local function add_hud(camera, kind, element)
	element[HUD_TYPE] = kind
	return camera.player:hud_add(element)
end

function cameras.expect(request)
	clients.invite(request.name)
	arena.come_into_view()
	by_name[request.name], request.looks, request.hud_ids = request, {}, {}
end

function clients.on_camera(name, player)
	local camera = by_name[name]
	camera.player = player
	core.set_player_privs(name, {fly = true, noclip = true})
	player:set_physics_override({speed = 0, jump = 0, gravity = 0})
	player:set_armor_groups({immortal = 1})
	player:set_nametag_attributes({color = {a = 0, r = 0, g = 0, b = 0}, text = " "})
	player:set_properties({
		visual_size = {x = 0, y = 0}, eye_height = 0, stepheight = 0, pointable = false, collide_with_objects = false,
		collisionbox = {0, 0, 0, 0, 0, 0}, makes_footstep_sound = false, show_on_minimap = false,
	})
	player:hud_set_flags({
		hotbar = false, healthbar = false, breathbar = false, minimap = false,
		crosshair = false, wielditem = camera.has_hud,
	})
	player:set_fov(camera.fov)
	camera.stamp = add_hud(camera, "image", {
		position = {x = 0.5, y = 1}, alignment = {x = 0, y = -1}, z_index = 32000, text = "",
		scale = {x = -200, y = -100.1 * camera.stamp_rows / camera.height}, -- in percent of the window
	})
	for _, arm in ipairs(camera.has_hud and {{x = 2, y = 20}, {x = 20, y = 2}} or {}) do -- its own would react to the body
		add_hud(camera, "image", {position = {x = 0.5, y = 0.5}, scale = arm, text = "[combine:1x1^[noalpha^[invert:rgb"})
	end
	if camera.has_hud then
		player:get_inventory():set_size("hotbar", 32)
		camera.hotbar = add_hud(camera, "inventory", {
			alignment = {x = 1, y = 1}, text = "hotbar", number = 8,
		})
	end
	for _, block in ipairs(arena.blocks) do
		player:send_mapblock(block.position)
	end
end

function cameras.has_joined(name)
	return by_name[name].player ~= nil
end

-- Returns whether the engine needs a turn to send it.
local function show_hud(camera, agent)
	local player, stacks = camera.player, agent.inventory:get_list("main")
	local has_room = camera.slot_side * agent.hotbar_size <= camera.width
	local held = {agent.slot}
	for slot = 1, agent.hotbar_size do
		held[#held + 1] = stacks[slot]:to_string()
	end
	held = table.concat(held, "\n")
	local has_changed = held ~= camera.held
	if has_changed then -- a client's own choice of slot cannot be set, so it holds a copy in the first
		camera.held = held
		player:get_inventory():set_list("hotbar", stacks)
		player:set_wielded_item(stacks[agent.slot])
		player:hud_change(camera.hotbar, "item", agent.slot)
		player:hud_change(camera.hotbar, "number", has_room and agent.hotbar_size or 0)
		player:hud_change(camera.hotbar, "position", {
			x = 0.5 - camera.slot_side * agent.hotbar_size / 2 / camera.width, y = 1 - (camera.slot_side + 4) / camera.height,
		})
	end
	if has_room and agent.hud ~= camera.hud then
		for _, id in ipairs(camera.hud_ids) do
			player:hud_remove(id)
		end
		camera.hud, camera.hud_ids = agent.hud, {}
		for _, element in pairs(agent.hud) do
			if element.type ~= "hotbar" and element.type ~= "minimap" then -- a newer engine adds these itself
				table.insert(camera.hud_ids, (player:hud_add(element)))
			end
		end
	end
	return has_changed
end

local function show_looks(camera, agent)
	for setter in pairs(LOOKS) do
		if agent.looks[setter] ~= camera.looks[setter] and camera.player[setter] then
			camera.looks[setter] = agent.looks[setter]
			camera.player[setter](camera.player, agent.looks[setter])
		end
	end
end

-- A client chooses afresh which blocks to draw when it turns far, so after the map changes it looks `aside` and back.
function cameras.aim(request)
	local camera = by_name[request.name]
	local agent, player = agents.list[camera.agent + 1], camera.player
	assert(player:get_pos(), "a camera has lost its connection")
	show_looks(camera, agent)
	if camera.has_hud and show_hud(camera, agent) then
		return false
	end
	local pitch = request.aside and (agent.pitch < -1 and -0.5 or -STEEPEST) or agent.pitch
	player:set_look_horizontal(agent.yaw)
	player:set_look_vertical(math.max(-STEEPEST, math.min(pitch, STEEPEST)))
	player:move_to(vector.offset(agent.position, 0, agent.properties.eye_height, 0))
	player:hud_change(camera.stamp, "text", "[combine:1x1^[noalpha^[colorize:" .. request.stamp .. ":255")
	return true
end

return cameras
