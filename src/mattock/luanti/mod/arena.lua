-- The part of the map that agents can reach. It is kept loaded, restored at each reset, and watched for changes.
local import = ...
local config = import("config")

local arena = {blocks = {}, is_seen = config.guests}

local SIDE, LIGHT_REACH = 16, 14
local block_at, original, original_metadata, original_entities = {}, nil, {}, {}
local suspects, altered = {}, {}
local contents, light, param2 = {}, {}, {}

local function block_of(position)
	return vector.floor(vector.divide(vector.round(position), SIDE))
end

local function choose_centre()
	local given = config.centre or core.setting_get_pos("static_spawnpoint")
	if given then
		return given
	end
	for turn = 0, 4000 do -- a spiral, out to dry land
		local x, z = math.floor(12 * math.sqrt(turn) * math.cos(turn)), math.floor(12 * math.sqrt(turn) * math.sin(turn))
		local level = core.get_spawn_level(x, z)
		if level then
			return vector.new(x, level, z)
		end
	end
	return vector.new(0, 0, 0)
end

function arena.load()
	arena.centre = vector.round(choose_centre())
	local reach = vector.new(config.radius, config.half_height, config.radius)
	local first, last = block_of(vector.subtract(arena.centre, reach)), block_of(vector.add(arena.centre, reach))
	arena.low, arena.high = vector.multiply(first, SIDE), vector.add(vector.multiply(last, SIDE), SIDE - 1)
	for z = first.z, last.z do
		for y = first.y, last.y do
			for x = first.x, last.x do
				local block = {position = vector.new(x, y, z), low = vector.new(x * SIDE, y * SIDE, z * SIDE)}
				arena.blocks[#arena.blocks + 1] = block
				block_at[core.hash_node_position(block.position)] = block
			end
		end
	end
	core.emerge_area(arena.low, arena.high, function(_, _, remaining)
		for _, block in ipairs(remaining == 0 and arena.blocks or {}) do
			core.forceload_block(block.low, true) -- an active block keeps its entities
		end
	end)
end

function arena.is_loaded()
	for _, block in ipairs(arena.blocks) do
		if not core.compare_block_status(block.low, "active") then
			return false
		end
	end
	return true
end

function arena.contains(x, y, z)
	local low, high = arena.low, arena.high
	return x >= low.x and x <= high.x and y >= low.y and y <= high.y and z >= low.z and z <= high.z
end

-- Leaves the block's content ids in `contents`.
local function fingerprint(block)
	local nodes, sum = VoxelManip(block.low, block.low), 0
	nodes:get_data(contents)
	if arena.is_seen then
		nodes:get_param2_data(param2)
		light = nodes:get_light_data(light)
	end
	for index = 1, SIDE ^ 3 do
		sum = sum * 65599 + (contents[index] * 256 + (param2[index] or 0)) * 256 + (light[index] or 0)
		sum = sum - math.floor(sum / 68719476731) * 68719476731
	end
	return sum
end

local function suspect_all()
	for _, block in ipairs(arena.blocks) do
		suspects[block] = true
	end
end

-- A camera also needs the blocks whose light may have changed: those nearby, and all below them.
local function suspect_around(position)
	if not original then
		return
	end
	local reach = arena.is_seen and LIGHT_REACH or 0
	local first, last = block_of(vector.subtract(position, reach)), block_of(vector.add(position, reach))
	for y = arena.is_seen and arena.low.y / SIDE or first.y, last.y do
		for z = first.z, last.z do
			for x = first.x, last.x do
				local block = block_at[core.hash_node_position({x = x, y = y, z = z})]
				if block then
					suspects[block] = true
				end
			end
		end
	end
end

local function before(owner, names, warn)
	for _, name in ipairs(names) do
		local change = owner[name]
		owner[name] = change and function(first, ...)
			warn(first)
			return change(first, ...)
		end
	end
end

before(core, {"set_node", "add_node", "remove_node", "swap_node", "set_node_level", "add_node_level"}, suspect_around)
before(core, {"bulk_set_node", "bulk_swap_node", "place_schematic", "spawn_tree", "fix_light"}, suspect_all)

local write_to_map

function arena.remember()
	original = VoxelManip(arena.low, arena.high)
	write_to_map = original.write_to_map
	before(getmetatable(original), {"write_to_map"}, suspect_all)
	for _, block in ipairs(arena.blocks) do
		for _, position in ipairs(core.find_nodes_with_meta(block.low, vector.add(block.low, SIDE - 1))) do
			original_metadata[position] = core.get_meta(position):to_table()
		end
	end
	for _, object in ipairs(arena.entities()) do
		local entity = object:get_luaentity()
		local data = entity.get_staticdata and entity:get_staticdata()
		original_entities[#original_entities + 1] = {object:get_pos(), entity.name, data}
	end
	suspect_all()
end

-- Those that are not agents.
function arena.entities()
	local found = {}
	for _, entity in pairs(core.luaentities) do
		if entity.object:get_luaentity() then
			found[#found + 1] = entity.object
		end
	end
	return found
end

function arena.restore()
	for _, object in ipairs(arena.entities()) do
		object:remove()
	end
	write_to_map(original, false) -- with the light as it was
	for _, block in ipairs(arena.blocks) do
		suspects[block] = suspects[block] or altered[block]
		for _, position in ipairs(core.find_nodes_with_meta(block.low, vector.add(block.low, SIDE - 1))) do
			core.get_meta(position):from_table(nil)
		end
	end
	altered = {}
	for position, metadata in pairs(original_metadata) do
		core.get_meta(position):from_table(metadata)
	end
	for _, entity in ipairs(original_entities) do
		core.add_entity(unpack(entity))
	end
end

-- From the first camera on, a change of light or of a node's turn counts too.
function arena.come_into_view()
	local has_changed = next(altered)
	for _, block in ipairs(arena.is_seen and {} or arena.blocks) do
		arena.is_seen = true
		block.fingerprint, altered[block] = fingerprint(block), has_changed and true
	end
end

function arena.may_have_changed()
	return next(suspects) ~= nil
end

-- Calls `visit(block, content ids)` for each block that differs from when it was last visited.
function arena.each_change(visit)
	for _, block in ipairs(arena.may_have_changed() and arena.blocks or {}) do
		local now = suspects[block] and fingerprint(block)
		if now and now ~= block.fingerprint then
			altered[block], block.fingerprint = block.fingerprint and true, now
			visit(block, contents)
		end
	end
	suspects = {}
end

local function definition_at(x, y, z)
	return core.registered_nodes[core.get_node({x = x, y = y, z = z}).name] or core.nodedef_default
end

-- The highest dry ground in a column with room to stand on it, and not in a tree.
local function ground_at(x, z)
	local room = 0
	for y = arena.high.y, arena.low.y, -1 do
		local node = definition_at(x, y, z)
		local is_leaves = node.groups.leaves
		if node.liquidtype ~= "none" or (node.walkable and not is_leaves) then
			local is_fit = room >= 2 and node.walkable and not node.groups.tree and node.damage_per_second == 0
			return is_fit and vector.new(x, y + 0.5, z) or nil
		end
		room = is_leaves and 0 or room + 1
	end
end

-- At random in the middle half of the arena, or failing that as near the centre as can be.
function arena.choose_spawn(dice)
	local centre, reach = arena.centre, math.floor(config.radius / 2)
	for _ = 1, 50 do
		local place = ground_at(centre.x + dice:next(-reach, reach), centre.z + dice:next(-reach, reach))
		if place then
			return place
		end
	end
	for ring = 0, reach do
		for z = -ring, ring do
			for x = -ring, ring, math.abs(z) == ring and 1 or 2 * ring do
				local place = ground_at(centre.x + x, centre.z + z)
				if place then
					return place
				end
			end
		end
	end
	return vector.copy(centre)
end

return arena
