-- The inputs of a model: names, distributions, groups and correlations.
local bind = require "sobolab.bind.inputs"
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local named = require "sobolab.data.named"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"

local inputs = {}

---@class Groups a partition of the inputs
---@field names string[]
---@field of_input? integer[] each input's group; nil when each input is its own

---@class Inputs the inputs of a model; #inputs counts them
---@field names string[]
---@field dists table<integer|string, Distribution> by position or by name
---@field groups Groups
---@field correlation? number[][]
local Inputs = { __name = "set of inputs" }
Inputs.__index = Inputs

inputs.check = check.instance(Inputs, "made by inputs{...}")

---@param value any
---@return boolean
function inputs.is(value)
  return getmetatable(value) == Inputs
end

-- `labels` has the group's name at the position of each input that is in one.
local function partition(names, labels)
  if not next(labels) then
    return { names = names }
  end
  local groups, position_of = { names = {}, of_input = {} }, {}
  for input, name in ipairs(names) do
    local label = labels[input] or name
    if not position_of[label] then
      groups.names[#groups.names + 1] = label
      position_of[label] = #groups.names
    end
    groups.of_input[input] = position_of[label]
  end
  return groups
end

local function flatten(correlation, count)
  local entries = {}
  for row = 1, math.max(count, #correlation) do
    if #correlation ~= count or #correlation[row] ~= count then
      failure.raise("inputs: the correlation matrix must be %d by %d", count, count)
    end
    table.move(correlation[row], 1, count, #entries + 1, entries)
  end
  return entries
end

---@param names string[]
---@param dists Distribution[]
---@param extras? {labels?: table<integer, string>, correlation?: number[][]} labels name groups
---@return Inputs
function inputs.new(names, dists, extras)
  extras = extras or {}
  local seen = {}
  for _, name in ipairs(names) do
    if seen[name] then
      failure.raise("two inputs are called %s", name)
    end
    seen[name] = true
  end
  local entries = extras.correlation and flatten(extras.correlation, #names)
  return setmetatable({
    handle = bind.new(names, dists, entries),
    names = names,
    dists = named.new(names, lists.copy(dists, #names)),
    labels = extras.labels or {},
    groups = partition(names, extras.labels or {}),
    correlation = extras.correlation,
  }, Inputs)
end

---x1, x2, ... with one distribution, uniform on [0, 1] by default.
---@param count integer
---@param law? Distribution
---@return Inputs
function inputs.numbered(count, law)
  law = law or distribution.continuous("uniform", {}, 0, 1)
  local names, dists = {}, {}
  for position = 1, count do
    names[position], dists[position] = "x" .. position, law
  end
  return inputs.new(names, dists)
end

local function group_labels(names, groups, label)
  local labels = {}
  for group, members in pairs(check.table(groups, label)) do
    check.string(group, label .. ": a group's name")
    for _, member in ipairs(check.table(members, label .. "." .. group)) do
      local input = named.position(names, member, label)
      if labels[input] then
        failure.raise("%s: %s is in two groups", label, names[input])
      end
      labels[input] = group
    end
  end
  return labels
end

---The same inputs in other groups, for which indices are then reported. An input that no group
---names is a group of its own.
---@param groups table<string, (string|integer)[]>
---@return Inputs
---@usage fn.ishigami().inputs:grouped{odd = {"x1", "x3"}}
function Inputs:grouped(groups)
  local labels = group_labels(inputs.check(self, "grouped: self").names, groups, "groups")
  return inputs.new(self.names, self.dists, { labels = labels, correlation = self.correlation })
end

---The inputs at the given names or positions, in that order.
---@param keys (string|integer)[]
---@return Inputs
---@usage fn.ishigami().inputs:select{"x3", "x1"}
function Inputs:select(keys)
  local positions = check.list(function(key, label)
    return named.position(inputs.check(self, "select: self").names, key, label)
  end)(keys, "select: inputs")
  local names, dists, labels, correlation = {}, {}, {}, self.correlation and {}
  for new, old in ipairs(positions) do
    names[new], dists[new], labels[new] = self.names[old], self.dists[old], self.labels[old]
    if correlation then
      correlation[new] = {}
      for column, other in ipairs(positions) do
        correlation[new][column] = self.correlation[old][other]
      end
    end
  end
  return inputs.new(names, dists, { labels = labels, correlation = correlation })
end

inputs.design = check.choice { "random", "lhs", "sobol" }
inputs.sample_options =
  { design = inputs.design, seed = check.seed, skip = check.integer(0, 1 << 31) }

---Draws rows. With the same seed, `skip` goes on where a random or Sobol' design stopped.
---@param n integer
---@param options? {design?: "random"|"lhs"|"sobol", seed?: integer, skip?: integer}
---@return Table
---@usage fn.ishigami().inputs:sample(8, {design = "sobol"})
function Inputs:sample(n, options)
  inputs.check(self, "sample: self")
  n = check.integer(1, 1 << 31)(n, "sample: n")
  options = check.options(options, inputs.sample_options, "sample")
  if options.design == "lhs" and (options.skip or 0) > 0 then
    failure.raise("sample: a Latin hypercube cannot be extended; use a Sobol' design")
  end
  options.seed = seed.draw(options.seed)
  local columns =
    job.run(bind.sample(self, n, options.design or "random", options), { label = "sampling" })
  return require("sobolab.data.table").new(self.names, columns, { inputs = self })
end

function Inputs:__len()
  return #self.names
end

function Inputs:__tostring()
  local rows = {}
  for position, name in ipairs(self.names) do
    local label = self.labels[position]
    rows[position] =
      { text.safe(name), tostring(self.dists[position]), label and "in " .. text.safe(label) }
  end
  local lines = text.align(rows, { true, true, true })
  lines[#lines + 1] = self.correlation and "with a correlation matrix"
  return table.concat(lines, "\n")
end

return inputs
