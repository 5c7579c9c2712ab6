-- As quick on wood as mattock's iron axe, and as long in reach.
core.register_tool("mattock_treechop:axe", {
	description = "Iron axe",
	inventory_image = "default_tool_steelaxe.png",
	range = 4.5,
	tool_capabilities = {groupcaps = {choppy = {times = {0.5, 0.5, 0.5}, uses = 0}}},
})

local placed = {}

mattock.register_on_reset(function()
	placed = {}
end)

core.register_on_placenode(function(position)
	placed[core.hash_node_position(position)] = true
end)

core.register_on_dignode(function(position, node)
	if core.get_item_group(node.name, "tree") > 0 and not placed[core.hash_node_position(position)] then
		REWARD = REWARD + 1
	end
end)
