-- Falls, drowning and harmful nodes, by the engine's own figures.
local import = ...
local clock, movement = import("clock"), import("movement")

local hazards = {}

local SAFE_IMPACT = 14

local function harm(agent, points, reason)
	if points > 0 and (agent.object:get_armor_groups().immortal or 0) == 0 then
		agent.object:set_hp(agent.health - points, reason)
	end
end

function hazards.endure(agent, impact)
	if impact > 0 then
		local extra = movement.definition_at(agent.position, -0.1).groups.fall_damage_add_percent or 0
		harm(agent, math.floor(impact * (1 + extra / 100) - SAFE_IMPACT + 0.5), {type = "fall"})
	end
	local ticks = clock.ticks + 1 -- at the end of this one
	if ticks % 10 ~= 0 then
		return
	end
	local feet = movement.definition_at(agent.position, 0.1)
	local head = movement.definition_at(agent.position, agent.properties.eye_height)
	if (head.drowning or 0) == 0 then
		agent.object:set_breath(agent.breath + 1)
	elseif ticks % 40 == 0 then
		agent.object:set_breath(agent.breath - 1)
		harm(agent, agent.breath == 0 and head.drowning or 0, {type = "drown"})
	end
	if ticks % 20 == 0 then
		local worst = head.damage_per_second > feet.damage_per_second and head or feet
		harm(agent, worst.damage_per_second, {type = "node_damage", node = worst.name})
	end
end

return hazards
