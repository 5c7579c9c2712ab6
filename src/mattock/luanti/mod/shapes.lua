-- What a body collides with: each node's boxes, as {x1, y1, z1, x2, y2, z2} around its centre.

local shapes = {}

local CUBE, NONE = {{-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}}, {}
local UP_BY_AXIS = {[0] = {0, 1, 0}, {0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}, {0, -1, 0}}
local PARTS = {"fixed", "connect_front", "connect_left", "connect_back", "connect_right"}
local known = {}

local function turned(box, facedir)
	local up, forward = vector.new(unpack(UP_BY_AXIS[math.floor(facedir / 4)])), core.facedir_to_dir(facedir)
	local right = vector.cross(up, forward)
	local function corner(x, y, z)
		return vector.add(vector.add(vector.multiply(right, x), vector.multiply(up, y)), vector.multiply(forward, z))
	end
	local low, high = vector.sort(corner(unpack(box, 1, 3)), corner(unpack(box, 4, 6)))
	return {low.x, low.y, low.z, high.x, high.y, high.z}
end

local function boxes_of(node)
	local definition = core.registered_nodes[node.name]
	if definition and not definition.walkable then
		return NONE
	end
	local shape = definition and (definition.collision_box or definition.node_box)
	if not (shape and shape.fixed) then
		return CUBE
	end
	local facedir = definition.paramtype2:find("facedir") and node.param2 % 32 % 24
		or definition.paramtype2:find("4dir") and node.param2 % 4
	local boxes = {}
	for _, part in ipairs(PARTS) do -- a fence has all four arms, whatever its neighbours
		local listed = shape[part] or NONE
		for _, box in ipairs(type(listed[1]) == "number" and {listed} or listed) do
			boxes[#boxes + 1] = turned(box, facedir or 0)
		end
	end
	return boxes
end

function shapes.of(node)
	local by_param2 = known[node.name] or {}
	known[node.name], by_param2[node.param2] = by_param2, by_param2[node.param2] or boxes_of(node)
	return by_param2[node.param2]
end

shapes.CUBE = CUBE

return shapes
