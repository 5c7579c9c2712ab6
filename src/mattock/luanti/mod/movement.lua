-- Walking, jumping, swimming and climbing. The engine leaves these to the client, whose clock we cannot hold.
local import = ...
local arena, clock, shapes = import("arena"), import("clock"), import("shapes")

local movement = {}

local STEP, GAP, STEP_HEIGHT = clock.STEP, 1e-7, 0.6
local AXES = {"x", "y", "z"}
local FASTEST_FALL, SWIM_SHARE, SINK_SPEED, WATER_DRAG = 78, 0.6, 1, 20

local function setting(name, usual)
	return tonumber(core.settings:get("movement_" .. name)) or usual
end

-- The client doubles the setting for gravity, and multiplies those for acceleration by ten.
local WALK, CROUCH = setting("speed_walk", 4), setting("speed_crouch", 1.35)
local CLIMB, JUMP, GRAVITY = setting("speed_climb", 3), setting("speed_jump", 6.5), 2 * setting("gravity", 9.81)
local GROUND_GRIP, AIR_GRIP = 10 * setting("acceleration_default", 3), 10 * setting("acceleration_air", 2)

local cell = {}

function movement.definition_at(position, height)
	cell.x, cell.y, cell.z = math.floor(position.x + 0.5), math.floor(position.y + height + 0.5), math.floor(position.z + 0.5)
	return core.registered_nodes[core.get_node(cell).name] or core.nodedef_default
end

local function box_of(agent)
	local box, at = agent.properties.collisionbox, agent.position
	return {at.x + box[1], at.y + box[2], at.z + box[3], at.x + box[4], at.y + box[5], at.z + box[6]}
end

-- The arena's sides and floor are walls, and above it is open air.
local function obstacles_near(box, sideways, down, up)
	local found = {}
	for x = math.floor(box[1] - sideways + 0.5), math.floor(box[4] + sideways + 0.5) do
		for z = math.floor(box[3] - sideways + 0.5), math.floor(box[6] + sideways + 0.5) do
			for y = math.floor(box[2] - down), math.floor(box[5] + up + 0.5) do -- a fence is taller than its node
				cell.x, cell.y, cell.z = x, y, z
				local parts = arena.contains(x, y, z) and shapes.of(core.get_node(cell))
					or arena.contains(x, math.min(y, arena.high.y), z) and {} or shapes.CUBE
				for _, part in ipairs(parts) do
					found[#found + 1] = {x + part[1], y + part[2], z + part[3], x + part[4], y + part[5], z + part[6]}
				end
			end
		end
	end
	return found
end

local function overlaps(box, other, axis)
	return box[axis] < other[axis + 3] - GAP and box[axis + 3] > other[axis] + GAP
end

local function free_distance(box, axis, distance, obstacles)
	for _, other in ipairs(obstacles) do
		if overlaps(box, other, axis % 3 + 1) and overlaps(box, other, (axis + 1) % 3 + 1) then
			if distance > 0 and box[axis + 3] <= other[axis] + GAP then
				distance = math.min(distance, other[axis] - box[axis + 3])
			elseif distance < 0 and box[axis] >= other[axis + 3] - GAP then
				distance = math.max(distance, other[axis + 3] - box[axis])
			end
		end
	end
	return distance
end

local function moved(box, axis, distance, obstacles)
	local copy, free = {unpack(box)}, free_distance(box, axis, distance, obstacles)
	copy[axis], copy[axis + 3] = box[axis] + free, box[axis + 3] + free
	return copy, math.abs(free - distance) > GAP
end

local function walked(box, axis, distance, obstacles, on_ground)
	local level, is_blocked = moved(box, axis, distance, obstacles)
	if is_blocked and on_ground then
		local raised = moved(box, 2, STEP_HEIGHT, obstacles)
		local across, is_still_blocked = moved(raised, axis, distance, obstacles)
		if math.abs(across[axis] - level[axis]) > GAP then
			return moved(across, 2, box[2] - raised[2], obstacles), is_still_blocked
		end
	end
	return level, is_blocked
end

local function travel(agent, shift, keeps_to_edges)
	local box, velocity = box_of(agent), agent.velocity
	local sideways = math.max(math.abs(shift.x), math.abs(shift.z))
	local obstacles = obstacles_near(box, sideways, math.max(-shift.y, STEP_HEIGHT), math.max(shift.y, STEP_HEIGHT))
	local is_stopped
	box, is_stopped = moved(box, 2, shift.y, obstacles)
	agent.on_ground = is_stopped and shift.y < 0
	velocity.y = is_stopped and 0 or velocity.y
	for axis = 1, 3, 2 do
		local onward, is_blocked = walked(box, axis, shift[AXES[axis]], obstacles, agent.on_ground)
		if keeps_to_edges and agent.on_ground and not select(2, moved(onward, 2, -STEP_HEIGHT, obstacles)) then
			onward, is_blocked = box, true
		end
		box, velocity[AXES[axis]] = onward, is_blocked and 0 or velocity[AXES[axis]]
	end
	local corner = agent.properties.collisionbox
	agent.position = vector.new(box[1] - corner[1], box[2] - corner[2], box[3] - corner[3])
end

local function axis_of(plus, minus)
	return (plus and 1 or 0) - (minus and 1 or 0)
end

local function steer(agent, speed, grip)
	local keys, velocity = agent.keys, agent.velocity
	local ahead, aside = axis_of(keys.up, keys.down), axis_of(keys.right, keys.left)
	local scale = speed / math.max(math.sqrt(ahead ^ 2 + aside ^ 2), 1)
	local sine, cosine = math.sin(agent.yaw), math.cos(agent.yaw)
	local x, z = scale * (aside * cosine - ahead * sine) - velocity.x, scale * (aside * sine + ahead * cosine) - velocity.z
	local share = math.min(grip * STEP / math.max(math.sqrt(x * x + z * z), GAP), 1)
	velocity.x, velocity.z = velocity.x + share * x, velocity.z + share * z
end

local function is_liquid(definition)
	if definition.liquid_move_physics ~= nil then
		return definition.liquid_move_physics
	end
	return definition.liquidtype ~= "none"
end

-- One tick. Returns the speed at which the agent hit the ground, if it did.
function movement.move(agent)
	local keys, velocity, physics, at = agent.keys, agent.velocity, agent.physics, agent.position
	agent.in_liquid = is_liquid(movement.definition_at(at, 0.1))
	local is_climbing = movement.definition_at(at, 0.5).climbable or movement.definition_at(at, -0.2).climbable
	local is_sneaking = keys.sneak and physics.sneak and not (agent.in_liquid or is_climbing)
	local speed = (is_sneaking and CROUCH or WALK) * (agent.in_liquid and SWIM_SHARE or 1) * physics.speed
	local has_hold = agent.on_ground or agent.in_liquid or is_climbing
	steer(agent, speed, (has_hold and GROUND_GRIP or AIR_GRIP) * math.max(physics.speed, 1))

	local pull = 0
	if is_climbing and not (agent.on_ground and not keys.jump) then
		velocity.y = CLIMB * physics.speed * axis_of(keys.jump, keys.sneak)
	elseif agent.in_liquid then
		local wanted = keys.jump and CLIMB or keys.sneak and -CLIMB or -SINK_SPEED
		local drag = math.max(WATER_DRAG, 6 * math.abs(velocity.y)) * STEP
		velocity.y = velocity.y + math.max(-drag, math.min(wanted - velocity.y, drag))
	else
		velocity.y = keys.jump and agent.on_ground and JUMP * physics.jump or velocity.y
		pull = GRAVITY * physics.gravity * STEP
	end
	local shift = vector.new(velocity.x * STEP, (velocity.y - pull / 2) * STEP, velocity.z * STEP)
	local before = velocity.y
	velocity.y = math.max(-FASTEST_FALL, math.min(velocity.y - pull, FASTEST_FALL))
	travel(agent, shift, is_sneaking)
	return agent.on_ground and math.sqrt(before ^ 2 + 2 * pull / STEP * math.max(at.y - agent.position.y, 0)) or 0
end

function movement.occupies(agent, position)
	local box = box_of(agent)
	local node = {position.x - 0.5, position.y - 0.5, position.z - 0.5, position.x + 0.5, position.y + 0.5, position.z + 0.5}
	return overlaps(box, node, 1) and overlaps(box, node, 2) and overlaps(box, node, 3)
end

function movement.settle(agent)
	local box = box_of(agent)
	agent.velocity = vector.new(0, 0, 0)
	agent.on_ground = select(2, moved(box, 2, -1e-3, obstacles_near(box, 0, 1, 0)))
end

return movement
