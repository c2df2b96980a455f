-- The Gaussian process as a surrogate: its options, and how its models read.
local bind = require "sobolab.bind.gp"
local check = require "sobolab.check"
local named = require "sobolab.named"
local text = require "sobolab.text"

local gp = { methods = {} }

local SMOOTHNESS = { 0.5, 1.5, 2.5, math.huge } -- of the parts of an axis's mixture
local KERNEL_NAMES = { [0.5] = "Matern 1/2", [1.5] = "Matern 3/2", [2.5] = "Matern 5/2" }
local NOTABLE_WEIGHT = 0.02
local MOST_SHOWN = 20

gp.options = { effort = check.number(0.01, 1) }

-- Inputs are matched by name. NaN marks one that the earlier fit left out.
local function traits_for(inputs, earlier)
  local known, all = {}, {}
  for _, axis in ipairs(earlier.axes) do
    known[earlier.inputs.names[axis.input]] = axis.traits
  end
  for _, name in ipairs(inputs.names) do
    for trait = 1, bind.TRAITS do
      all[#all + 1] = known[name] and known[name][trait] or 0 / 0
    end
  end
  return all
end

-- Internal options: `like`, a fitted process, keeps its traits and noise and only solves again;
-- `start` begins the search from them.
function gp.start(data, options)
  local earlier = options.like or options.start
  return bind.start(data, {
    seed = options.seed,
    effort = options.effort,
    traits = earlier and traits_for(data.inputs, earlier),
    nugget = earlier and earlier.nugget,
    fixed = options.like ~= nil,
  })
end

-- The roughest part of the mixture that has some weight.
local function smoothness_of(mixture)
  local total = mixture[1] + mixture[2] + mixture[3] + mixture[4]
  for part, weight in ipairs(mixture) do
    if weight >= NOTABLE_WEIGHT * total then
      return SMOOTHNESS[part]
    end
  end
end

function gp.fields(result, data)
  local lengths, smoothness = {}, {}
  for position = 1, #data.inputs do
    lengths[position], smoothness[position] = math.huge, math.huge
  end
  for _, axis in ipairs(result.axes) do
    lengths[axis.input] = axis.length_scale or 0 / 0
    smoothness[axis.input] = axis.mixture and smoothness_of(axis.mixture) or 0 / 0
    axis.length_scale, axis.mixture = nil, nil
  end
  result.title = "Gaussian process"
  result.length_scales = named.new(data.inputs.names, lengths)
  result.smoothness = named.new(data.inputs.names, smoothness)
  return result
end

function gp.methods:describe()
  local rows = { { "input", "length scale", "kernel" } }
  for position = 1, math.min(#self.axes, MOST_SHOWN) do
    local input = self.axes[position].input
    local categorical = self.inputs.dists[input].levels
    rows[#rows + 1] = {
      text.safe(self.inputs.names[input]),
      categorical and "" or text.number(self.length_scales[input], 3),
      categorical and "categories" or KERNEL_NAMES[self.smoothness[input]] or "smooth",
    }
  end
  local lines = #self.axes > 0 and text.align(rows, { [3] = true }) or {}
  table.insert(
    lines,
    1,
    ("%s from %s, %s in use, noise %s"):format(
      text.count(self.terms, "term"),
      text.count(self.rows, "row"),
      text.count(#self.axes, "input"),
      text.number(self.noise, 3)
    )
  )
  if #self.axes > MOST_SHOWN then
    lines[#lines + 1] = ("and %d more, in .length_scales"):format(#self.axes - MOST_SHOWN)
  end
  return lines
end

return gp
