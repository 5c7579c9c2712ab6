-- Makes the map a function of its seed. The engine leaves out a schematic's optional nodes by an unseeded
-- chance, so each such decoration is replaced by several, in which that chance has been rolled already.
local import = ...
local config = import("config")

local VARIANTS, ALWAYS = 6, 254
local dice = PcgRandom(config.map_seed)
local register_decoration = core.register_decoration

math.randomseed(config.map_seed)

local function is_in_doubt(part)
	return part.prob > 0 and part.prob < ALWAYS
end

local function has_doubt(parts)
	for _, part in ipairs(parts) do
		if is_in_doubt(part) then
			return true
		end
	end
	return false
end

local function rolled(parts)
	parts = table.copy(parts)
	for _, part in ipairs(parts) do
		if is_in_doubt(part) then
			part.prob = dice:next(0, ALWAYS - 1) < part.prob and 255 or 0
		end
	end
	return parts
end

core.register_decoration = function(decoration)
	local schematic = decoration.deco_type == "schematic"
		and core.read_schematic(decoration.schematic, {write_yslice_prob = "all"})
	if not (schematic and (has_doubt(schematic.data) or has_doubt(schematic.yslice_prob))) then
		return register_decoration(decoration)
	end
	local first
	for number = 1, VARIANTS do
		local variant = table.copy(decoration)
		variant.schematic = {
			size = schematic.size, data = rolled(schematic.data), yslice_prob = rolled(schematic.yslice_prob),
		}
		variant.name = decoration.name and decoration.name .. (number > 1 and "_" .. number or "")
		variant.fill_ratio = (decoration.fill_ratio or 0.02) / VARIANTS
		local noise = variant.noise_params
		if noise then
			noise.offset, noise.scale = (noise.offset or 0) / VARIANTS, (noise.scale or 1) / VARIANTS
		end
		local handle = register_decoration(variant)
		first = first or handle
	end
	return first
end

return {}
