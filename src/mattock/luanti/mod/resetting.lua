-- A reset restores the map and the agents, but cannot reach a mod's own variables. A mod can clear them itself.

local resetting = {mods = {}}
local callbacks = {}

function resetting.register(callback)
	assert(type(callback) == "function", "mattock.register_on_reset takes a function")
	callbacks[#callbacks + 1] = callback
	resetting.mods[#resetting.mods + 1] = core.get_current_modname()
end

function resetting.run()
	for _, callback in ipairs(callbacks) do
		callback()
	end
end

return resetting
