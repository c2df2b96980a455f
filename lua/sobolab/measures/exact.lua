-- The exact engine, for models that are sums of products.
local bind = require "sobolab.bind.exact"
local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local result_type = require "sobolab.measures.result"

local exact = {}

---Above this estimate of a share's rounding error, terms cancel too much to trust the sums.
exact.MOST_ROUNDING = 1e-5

---@param f Model
---@return boolean
function exact.applies(f)
  return model.is_products(f) and not f.inputs.correlation
end

local function run(f, request)
  return job.run(bind.indices(f, request), { label = "exact indices" })
end

---Shapley effects, orders and pairs come too, unless `brief`; pairs only up to 400 groups. The
---result's `rounding` estimates the error of a share.
---@param f Model
---@param options? {groups?: Groups, brief?: boolean, set?: (string|integer)[]}
---@return Indices
function exact.indices(f, options)
  options = options or {}
  local groups, full, set = options.groups or f.inputs.groups, not options.brief, options.set and {}
  for position, key in ipairs(options.set or {}) do
    set[position] = named.position(groups.names, key, "set")
  end
  local found = run(f, {
    groups = groups.of_input,
    shapley = full,
    orders = full,
    set = set,
    pairs = full and #groups.names <= 400,
  })
  for position, pair in ipairs(found.pairs or {}) do
    found.pairs[position] =
      { names = { groups.names[pair[1]], groups.names[pair[2]] }, second = pair[3] }
  end
  found.set = set and { pure = found.set_pure, closed = found.set_closed, total = found.set_total }
  found.set_pure, found.set_closed, found.set_total = nil, nil, nil
  found.names, found.title, found.method = groups.names, f.title, "exact"
  if found.variance == 0 then
    found.notes = { "The model is constant, so there is no variance to share out." }
  end
  return result_type.new(found)
end

local known = setmetatable({}, { __mode = "k" })

---A model's first and total indices, found once; nil if it has no exact ones that can be trusted.
---@param f Model
---@return Indices?
function exact.trusted(f)
  if known[f] == nil then
    local found = exact.applies(f) and exact.indices(f, { brief = true })
    known[f] = found and found.rounding <= exact.MOST_ROUNDING and found
  end
  return known[f] or nil
end

---For each input, E[(df/dx)^2] and E|df/dx|, beside the variance and the total indices. Where
---there is no closed form, or the input is categorical, the value is NaN.
---@param f Model
---@return {squared_slopes: number[], absolute_slopes: number[], variance: number, total: number[]}
function exact.derivatives(f)
  return run(f, { slopes = true })
end

---For each group, or for group `only`: E[f | group] - E f.
---@param f Model
---@param columns Array[] one for each input
---@param groups? Groups each input on its own by default
---@param only? integer
---@return Array[]
function exact.effects(f, columns, groups, only)
  return job.run(bind.effects(f, columns, groups and groups.of_input, only), { label = "effects" })
end

---The mean plus all main effects.
---@param f Model
---@return Model
function exact.additive_part(f)
  return model.new {
    kind = "anova",
    title = "first-order ANOVA of " .. f.title,
    inputs = f.inputs,
    output = f.output,
    handle = bind.additive_part(f),
  }
end

return exact
