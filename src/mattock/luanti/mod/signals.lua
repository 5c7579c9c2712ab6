-- The globals REWARD, TERMINAL and INFO. Minetester's client mods use each as a plain value, and its server mods as a
-- table by player name. Here a line that indexes one gets the table, and any other line the value of the agent whose
-- turn it is. So they are never stored in _G, and their reads and writes come here.
local import = ...
local config = import("config")

local signals = {EVERYONE = {}, NOBODY = {}}
signals.actor = signals.NOBODY

local BLANK = {REWARD = 0, TERMINAL = false, INFO = ""}
local values, by_player, lines_of = {}, {}, {}

local function is_player(name)
	return type(name) == "string" and (table.indexof(config.agents, name) > 0 or core.player_exists(name))
end

local function read(kind, key)
	local value = values[kind][key]
	if value == nil then
		return BLANK[kind]
	end
	return value
end

local function store(kind, key, value)
	if kind == "REWARD" and value ~= nil and (type(value) ~= "number" or value - value ~= 0) then
		error("REWARD must be a finite number, not " .. dump(value), 3)
	elseif kind == "INFO" and not core.write_json(value) then
		error("INFO must be text, a number, or a table of those", 3)
	end
	values[kind][key] = value
end

local function require_player(kind, name)
	if not is_player(name) then
		error(kind .. " has no player " .. dump(name) .. "; the agents are " .. table.concat(config.agents, ", "), 3)
	end
end

-- INFO may itself be a table, whose fields are then told from players by their names.
local function fields_of_info()
	local fields = values.INFO[signals.actor]
	return type(fields) == "table" and fields or {}
end

for kind in pairs(BLANK) do
	values[kind] = {}
	by_player[kind] = setmetatable({}, {
		__index = function(_, key)
			if kind == "INFO" and not is_player(key) then
				return fields_of_info()[key]
			end
			require_player(kind, key)
			return read(kind, key)
		end,
		__newindex = function(_, key, value)
			if kind == "INFO" and not is_player(key) then
				local fields = fields_of_info()
				fields[key] = value
				store(kind, signals.actor, fields)
			else
				require_player(kind, key)
				store(kind, key, value)
			end
		end,
	})
end

local function line_at(place)
	if not lines_of[place.source] then
		local file = place.source:sub(1, 1) == "@" and io.open(place.source:sub(2))
		lines_of[place.source] = (file and file:read("*a") or place.source):split("\n", true)
		if file then
			file:close()
		end
	end
	return lines_of[place.source][place.currentline] or ""
end

local function is_by_player(kind, value)
	return type(value) == "table" and (kind ~= "INFO" or next(value) == nil or is_player((next(value))))
end

setmetatable(_G, {
	__index = function(_, name)
		if BLANK[name] == nil then
			return nil
		elseif line_at(debug.getinfo(2, "Sl")):find(name .. "%s*%[") then
			return by_player[name]
		elseif name == "INFO" and line_at(debug.getinfo(2, "Sl")):find("INFO%.[%a_]") then
			return by_player.INFO
		end
		return read(name, signals.actor)
	end,
	__newindex = function(globals, name, value)
		if BLANK[name] == nil then
			rawset(globals, name, value)
		elseif is_by_player(name, value) then
			for player, each in pairs(value) do
				require_player(name, player)
				store(name, player, each)
			end
		else
			store(name, signals.actor, value)
		end
	end,
})

function signals.of(name)
	local everyone = signals.EVERYONE
	return read("REWARD", name) + read("REWARD", everyone),
		(read("TERMINAL", name) or read("TERMINAL", everyone)) and true,
		values.INFO[name] or values.INFO[everyone]
end

function signals.clear()
	values = {REWARD = {}, TERMINAL = {}, INFO = {}}
end

return signals
