-- Requests and replies are lines of JSON in two named pipes. While the mod waits for one, the engine stands still.
local import = ...
local clock = import("clock")

local link = {}

-- A command that returns this is answered once the engine has had a turn of its own.
link.AFTER_A_TURN = {}

function link.serve(commands)
	local requests = assert(io.open(core.get_worldpath() .. "/mattock_requests", "r"))
	local replies = assert(io.open(core.get_worldpath() .. "/mattock_replies", "w"))
	local is_reply_owed, is_serving = false, false

	local function reply(value)
		replies:write(assert(core.write_json(value)), "\n")
		replies:flush()
	end

	clock.on_engine_step(function()
		if is_serving then -- an error cut the last call short, and the engine must be free to report it
			return
		elseif is_reply_owed then
			reply(nil)
		end
		is_serving = true
		for line in requests:lines() do
			local request = core.parse_json(line)
			local result = commands[request.command](request)
			if result == link.AFTER_A_TURN then
				is_reply_owed, is_serving = true, false
				return
			end
			reply(result)
		end
		core.request_shutdown()
	end)
end

return link
