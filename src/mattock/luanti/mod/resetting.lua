-- A reset restores the map and the agents, but cannot reach a mod's own variables. This finds the mods that have any.
local import = ...
local signals = import("signals")

local resetting = {}
local callbacks, resets_itself, has_variables = {}, {}, {}

function resetting.register(callback)
	assert(type(callback) == "function", "mattock.register_on_reset takes a function")
	callbacks[#callbacks + 1] = callback
	resets_itself[core.get_current_modname() or ""] = true
end

function resetting.run()
	for _, callback in ipairs(callbacks) do
		callback()
	end
end

local function note_variables()
	has_variables[core.get_current_modname() or core.get_last_run_mod() or ""] = true
end

local function closes_over_something(value, depth)
	if type(value) == "function" then
		local info = debug.getinfo(value, "Su")
		return info.nups > 0 and info.source:find(core.get_modpath(core.get_current_modname()), 1, true)
	end
	for _, part in pairs(type(value) == "table" and depth > 0 and value or {}) do
		if closes_over_something(part, depth - 1) then
			return true
		end
	end
end

-- Whatever a mod does later, it does through a function that it handed to one of these while it loaded.
signals.on_new_global = note_variables
for name, register in pairs(core) do
	if type(register) == "function" and (name:find("^register_") or name == "override_item" or name == "after") then
		core[name] = function(...)
			if core.get_current_modname() and closes_over_something({...}, 2) then
				note_variables()
			end
			return register(...)
		end
	end
end

function resetting.mods_that_remember()
	local names = {}
	for _, name in ipairs(core.get_modnames()) do
		if has_variables[name] and not resets_itself[name] then
			names[#names + 1] = name
		end
	end
	return names
end

return resetting
