-- Python owns the clock, this mod owns the agents' bodies, and a client is only a camera.
-- The mod is loaded before all others, so that they get its versions of the functions that it wraps.

local folder, modules = core.get_modpath("mattock"), {}

local function import(name)
	if not modules[name] then
		modules[name] = assert(loadfile(folder .. "/" .. name .. ".lua"))(import)
	end
	return modules[name]
end

local file = assert(io.open(core.get_worldpath() .. "/mattock.json"))
modules.config = core.parse_json(file:read("*a"))
file:close()

import("seeding")
import("link").serve(import("commands"))

mattock = {register_on_reset = import("resetting").register}
