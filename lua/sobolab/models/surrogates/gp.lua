-- The Gaussian process as a surrogate: its options, and how its models read.
local bind = require "sobolab.bind.gp"
local check = require "sobolab.base.check"
local lists = require "sobolab.base.lists"
local named = require "sobolab.data.named"
local text = require "sobolab.base.text"

local gp = { methods = {} }

local SMOOTHNESS = { 0.5, 1.5, 2.5, math.huge } -- of the parts of an axis's mixture
local KERNEL_NAMES =
  { [0.5] = "Matern 1/2", [1.5] = "Matern 3/2", [2.5] = "Matern 5/2", [math.huge] = "smooth" }
local NOTABLE_WEIGHTS = { 3e-4, 1e-3, 0.02, 0 } -- a little roughness goes a long way
local MOST_SHOWN = 20

gp.options = { effort = check.number(0.01, 1) }

gp.label = "GP"

-- With many rows an input, the first fold's length scales carry next to nothing of any one row, so
-- the other folds may use them. With few, each fold must learn its own.
---@type Candidate[]
gp.candidates = {
  {
    cost = 6,
    slow = true,
    widest = 24,
    widest_dependent = 50,
    options = function(fit)
      if fit.data.rows < 25 * #fit.data.inputs or not fit.first_fold then
        return {}
      elseif fit.is_whole and not fit.is_large then
        return { start = fit.first_fold }
      end
      return { like = fit.first_fold }
    end,
  },
}

-- The earlier fit's process, with inputs matched by name. An absent input's axes are left out.
local function process_for(inputs, earlier)
  local position_of, axes = lists.positions(inputs.names), {}
  for _, axis in ipairs(earlier.axes) do
    local input = position_of[earlier.inputs.names[axis.input]]
    axes[#axes + 1] = input and { input = input, part = axis.part, traits = axis.traits }
  end
  return { axes = axes, amplitudes = earlier.amplitudes, nugget = earlier.nugget }
end

-- Internal options: `like`, a fitted process, keeps its traits and noise and only solves again;
-- `start` begins the search from them.
function gp.start(data, options)
  local earlier = options.like or options.start
  return bind.start(data, {
    seed = options.seed,
    effort = options.effort,
    earlier = earlier and process_for(data.inputs, earlier),
    fixed = options.like ~= nil,
  })
end

-- The roughest part of the mixture that has some weight.
local function smoothness_of(mixture)
  local total = mixture[1] + mixture[2] + mixture[3] + mixture[4]
  for part, weight in ipairs(mixture) do
    if weight >= NOTABLE_WEIGHTS[part] * total then
      return SMOOTHNESS[part]
    end
  end
end

-- An input that is in several parts reports its shortest scale and its roughest kernel.
function gp.fields(result, data)
  local lengths, smoothness, parts = {}, {}, {}
  for position = 1, #data.inputs do
    lengths[position], smoothness[position] = math.huge, math.huge
  end
  for _, axis in ipairs(result.axes) do
    local input = axis.input
    lengths[input] = axis.mixture and math.min(lengths[input], axis.length_scale) or 0 / 0
    smoothness[input] = axis.mixture and math.min(smoothness[input], smoothness_of(axis.mixture))
      or 0 / 0
    axis.length_scale, axis.mixture = nil, nil
    parts[axis.part] = parts[axis.part] or {}
    table.insert(parts[axis.part], data.inputs.names[input])
  end
  result.title, result.parts = "Gaussian process", parts
  result.length_scales = named.new(data.inputs.names, lengths)
  result.smoothness = named.new(data.inputs.names, smoothness)
  return result
end

local function parts_text(parts)
  local words = {}
  for position, names in ipairs(parts) do
    words[position] = ("f(%s)"):format(text.safe(table.concat(names, ", ")))
  end
  return table.concat(words, " + ")
end

function gp.methods:describe()
  local rows, used = { { "input", "length scale", "kernel" } }, 0
  for input, name in ipairs(self.inputs.names) do
    local length = self.length_scales[input]
    used = used + (length == math.huge and 0 or 1)
    if length ~= math.huge and used <= MOST_SHOWN then
      rows[#rows + 1] = length ~= length and { text.safe(name), "", "categories" }
        or { text.safe(name), text.number(length, 3), KERNEL_NAMES[self.smoothness[input]] }
    end
  end
  local lines = {
    ("%s, %s in use, noise %s"):format(
      text.count(self.rows, "row"),
      text.count(used, "input"),
      text.number(self.noise, 3)
    ),
  }
  if #self.parts > 1 then
    lines[2] = ("%s = %s"):format(text.safe(self.output), parts_text(self.parts))
  end
  for _, line in ipairs(used > 0 and text.align(rows, { [3] = true }) or {}) do
    lines[#lines + 1] = line
  end
  if used > MOST_SHOWN then
    lines[#lines + 1] = ("and %d more, in .length_scales"):format(used - MOST_SHOWN)
  end
  return lines
end

return gp
