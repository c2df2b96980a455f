-- The random forest. It is no sum of few products, so it finds its own indices and effects.
local array = require "sobolab.data.array"
local bind = require "sobolab.bind.forest"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local named = require "sobolab.data.named"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"

local TOLERANCE = 0.003
local MOST_ROWS = 1 << 20 -- sampled for that tolerance; a finer one gets more

local forest = {
  options = {
    trees = check.integer(1, 100000),
    mtry = check.integer(1),
    node_size = check.integer(1, 1 << 31),
  },
  methods = { stepwise = true },
  watched = { trees = 100 },
}

local function settings(data, options)
  return {
    trees = options.trees or 500,
    mtry = check.integer(1, #data.inputs)(
      options.mtry or math.max(#data.inputs // 3, 1),
      "fit.forest: mtry"
    ),
    node_size = options.node_size or 5,
    seed = options.seed,
  }
end

function forest.start(data, options)
  return bind.fit(data, settings(data, options))
end

function forest.fields(result, data, options)
  local used = settings(data, options)
  result.mtry, result.node_size = used.mtry, used.node_size
  result.title = "random forest of " .. text.count(result.trees, "tree")
  return result
end

---@class FlatForest the trees as flat arrays, as src/core/models/forest/flat.h lays them out
---@field offset number
---@field scale number
---@field inputs Array
---@field values Array
---@field levels Array

---@param m Model a forest
---@return FlatForest
function forest.export(m)
  return job.run(bind.flatten(m), { label = "listing trees" })
end

---Raises an error if `flat` is damaged.
---@param flat FlatForest whose arrays may be lists
---@param given Inputs
---@return userdata handle
function forest.import(flat, given)
  local label, number = "the forest's ", check.number()
  local handle = bind.unflatten(
    given,
    number(check.table(flat, label .. "trees").offset, label .. "offset"),
    number(flat.scale, label .. "scale"),
    array.check(flat.inputs, label .. "inputs"),
    array.check(flat.values, label .. "values"),
    array.check(flat.levels, label .. "levels")
  )
  return job.run(handle, { label = "reading trees" })
end

function forest.methods:describe()
  local lines = { "leaves in a tree: " .. text.count(self.leaves / self.trees) }
  if self.mtry then
    lines[1] = ("%s, mtry %d, node size %d"):format(lines[1], self.mtry, self.node_size)
  end
  if self.oob_q2 and self.oob_q2 == self.oob_q2 then
    lines[2] = ("out of bag: Q2 %.3f, root mean squared error %s"):format(
      self.oob_q2,
      text.number(math.sqrt(self.oob_mse))
    )
  end
  return lines
end

local known_effects = setmetatable({}, { __mode = "k" })

local function main_effects(m)
  if m.inputs.correlation then
    failure.raise("the indices and effects of a forest need independent inputs")
  end
  known_effects[m] = known_effects[m] or job.run(bind.effects(m), { label = "main effects" })
  return known_effects[m]
end

---E[f | one input] - E f, exactly, at each of `x`.
---@param input integer|string
---@param x Array|number[]|string[] categories may be given as their codes, from 0
---@return Array
function forest.methods:own_effect(input, x)
  input, x = named.position(self.inputs.names, input, "effect: the input"), array.check(x, "effect")
  if x:levels() then
    x = training.conform(x, self.inputs.dists[input], self.inputs.names[input])
  end
  return job.run(bind.curve(main_effects(self), input, x), { label = "effect" })
end

local function as_indices(m, found, names, request, make_result)
  local estimates = {}
  for _, key in ipairs { "first", "total" } do
    local values, lows, highs = {}, {}, {}
    for position, share in ipairs(found[key]) do
      values[position], lows[position], highs[position] = table.unpack(share)
    end
    estimates[key] = { value = values, low = lows, high = highs }
  end
  found.names, found.title, found.level = names, m.title, request.level
  found.method, found.notes = "exact main effects, sampled interactions", {}
  if found.width > request.tolerance then
    found.notes[1] = ("After %s the widest interval is %.2g, not the %g asked for."):format(
      text.count(found.rows, "sampled row"),
      found.width,
      request.tolerance
    )
  end
  return make_result(found, estimates)
end

local index_options = {
  groups = check.table,
  tolerance = check.positive,
  level = check.probability,
  seed = check.seed,
}

---The indices of the forest's mean. Main effects are exact, and interactions are sampled until no
---interval is wider than `tolerance`.
---@param options? {groups?: Groups, tolerance?: number, level?: number, seed?: integer}
---@param make_result fun(fields: table, estimates: table<string, Estimate>): Indices
---@return Indices
function forest.methods:own_indices(options, make_result)
  options = check.options(options, index_options, "sobol")
  local groups, tolerance = options.groups or self.inputs.groups, options.tolerance or TOLERANCE
  local request = {
    tolerance = tolerance,
    level = options.level or 0.95,
    most_rows = math.floor(MOST_ROWS * math.min(math.max(TOLERANCE / tolerance, 1) ^ 2, 4096)),
    seed = seed.draw(options.seed),
  }
  local function partial(handle)
    local found = handle:result()
    return found.rows > 0 and as_indices(self, found, groups.names, request, make_result) or nil
  end
  local handle = bind.indices(main_effects(self), groups.of_input, request)
  local found = job.run(handle, { label = "indices", partial = partial })
  return as_indices(self, found, groups.names, request, make_result)
end

return forest
