-- The globals REWARD, TERMINAL and INFO. Each is a number, flag or text for the agent whose turn it is, and
-- also a table by player name. So they are never stored in _G, and their reads and writes come here.
local import = ...
local config = import("config")

local signals = {EVERYONE = {}, NOBODY = {}}
signals.actor = signals.NOBODY

local BLANK = {REWARD = 0, TERMINAL = false, INFO = ""}
local values, proxies, is_agent = {}, {}, {}
for _, name in ipairs(config.agents) do
	is_agent[name] = true
end

local function store(kind, key, value)
	if kind == "REWARD" and value ~= nil and (type(value) ~= "number" or value - value ~= 0) then
		error("REWARD must be a finite number, not " .. dump(value), 3)
	elseif kind == "INFO" and type(value) == "table" and not core.write_json(value) then
		error("INFO must be text, or a table that can be written as JSON", 3)
	end
	values[kind][key] = value
end

local function read(kind, key)
	local value = values[kind][key]
	return value == nil and BLANK[kind] or value or false
end

local function is_by_player(kind, value)
	if type(value) ~= "table" then
		return false
	end
	for key in pairs(kind == "INFO" and value or {}) do
		if not is_agent[key] then
			return false
		end
	end
	return true
end

for kind in pairs(BLANK) do
	local function plain(value)
		return rawequal(value, proxies[kind]) and read(kind, signals.actor) or value
	end
	values[kind] = {}
	proxies[kind] = setmetatable({}, {
		__index = function(_, name) return read(kind, name) end,
		__newindex = function(_, name, value) store(kind, name, value) end,
		__add = function(a, b) return plain(a) + plain(b) end,
		__sub = function(a, b) return plain(a) - plain(b) end,
		__mul = function(a, b) return plain(a) * plain(b) end,
		__div = function(a, b) return plain(a) / plain(b) end,
		__unm = function(a) return -plain(a) end,
		__concat = function(a, b) return plain(a) .. plain(b) end,
		__tostring = function(a) return tostring(read(kind, signals.actor)) end,
	})
end

-- Called with the name of each global that a mod makes.
signals.on_new_global = function() end

setmetatable(_G, {
	__index = proxies,
	__newindex = function(globals, name, value)
		if not proxies[name] then
			signals.on_new_global()
			rawset(globals, name, value)
		elseif is_by_player(name, value) then
			for player, each in pairs(value) do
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
