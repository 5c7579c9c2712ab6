-- The engine's time follows the wall clock. Other mods' globalsteps and `core.after` follow the ticks instead.

local clock = {STEP = 0.05, ticks = 0}

local engine_steps, register_engine_step = core.registered_globalsteps, core.register_globalstep
local steps, jobs, first_jobs = {}, {}, nil

for index, step in ipairs(engine_steps) do
	steps[index], engine_steps[index] = step, nil
end
core.register_globalstep = function(step)
	steps[#steps + 1] = step
end
clock.on_engine_step = register_engine_step

core.after = function(seconds, action, ...)
	assert(tonumber(seconds) and type(action) == "function", "core.after takes seconds and a function")
	local job = {due = clock.ticks + math.ceil(seconds / clock.STEP - 1e-6), action = action, count = select("#", ...), ...}
	jobs[#jobs + 1] = job
	return {cancel = function() job.is_cancelled = true end}
end

core.get_gametime = function()
	return math.floor(clock.ticks * clock.STEP + 1e-6)
end

function clock.tick()
	clock.ticks = clock.ticks + 1
	local pending = jobs
	jobs = {}
	for _, job in ipairs(pending) do
		if job.due > clock.ticks then
			jobs[#jobs + 1] = job
		elseif not job.is_cancelled then
			job.action(unpack(job, 1, job.count))
		end
	end
	for _, step in ipairs(steps) do
		step(clock.STEP)
	end
end

-- Each episode begins with the jobs that were set while the mods loaded.
function clock.rewind()
	first_jobs = first_jobs or jobs
	clock.ticks, jobs = 0, {}
	for index, job in ipairs(first_jobs) do
		jobs[index], job.is_cancelled = job, nil
	end
end

return clock
