-- Who may connect. Cameras are hidden from other mods, and guests are ordinary players.
local import = ...
local arena, config = import("arena"), import("config")

local clients = {}

local get_connected_players = core.get_connected_players
local invited, guests = {}, {}

-- Called with a camera's name and player once it has joined.
clients.on_camera = function() end

function clients.invite(name)
	invited[name] = true
end

function clients.has_guests()
	return next(guests) ~= nil
end

function clients.send(block)
	for _, player in ipairs(get_connected_players()) do
		player:send_mapblock(block.position)
	end
end

core.register_on_prejoinplayer(function(name)
	if table.indexof(config.agents, name) > 0 then
		return "An agent has that name."
	elseif not (invited[name] or config.guests) then
		return "This env was made without guests=True."
	end
end)

core.register_on_joinplayer(function(player)
	local name = player:get_player_name()
	if invited[name] then
		clients.on_camera(name, player)
	else
		guests[name] = true
		player:set_pos(clients.meeting_place or arena.centre)
	end
end)

core.register_on_leaveplayer(function(player)
	guests[player:get_player_name()] = nil
end)

local function is_camera(object)
	return invited[object:get_player_name()]
end

for _, event in ipairs({"newplayer", "joinplayer", "leaveplayer"}) do
	local register = core["register_on_" .. event]
	core["register_on_" .. event] = function(callback)
		register(function(player, ...)
			if not is_camera(player) then
				return callback(player, ...)
			end
		end)
	end
end

for _, name in ipairs({"get_connected_players", "get_objects_inside_radius", "get_objects_in_area"}) do
	local search = core[name]
	core[name] = function(...)
		local found = search(...)
		for index = next(invited) and #found or 0, 1, -1 do
			if is_camera(found[index]) then
				table.remove(found, index)
			end
		end
		return found
	end
end

-- Chat would be drawn over the frames.
local chat_send_player = core.chat_send_player

core.chat_send_player = function(name, text)
	if guests[name] then
		chat_send_player(name, text)
	end
end

core.chat_send_all = function(text)
	for name in pairs(guests) do
		chat_send_player(name, text)
	end
end

core.register_on_mods_loaded(function()
	core.register_on_chat_message(function(name, text)
		core.chat_send_all(core.format_chat_message(name, text))
		return true
	end)
end)

return clients
