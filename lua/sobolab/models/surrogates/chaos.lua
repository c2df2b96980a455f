-- Sparse polynomial chaos as a surrogate: its options, and how its models read.
local bind = require "sobolab.bind.chaos"
local check = require "sobolab.base.check"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local chaos = { methods = {} }

chaos.options = {
  degree = check.integer(1),
  max_terms = check.integer(1, bind.MOST_TERMS),
  effort = check.number(0.01, 1),
}

chaos.control_variate = { effort = 0.3, max_terms = 150 }

---@type Candidate[]
chaos.candidates = {
  {
    cost = 3,
    screens = true,
    options = function(fit)
      return { like = fit.is_large and not fit.is_whole and fit.first_fold or nil }
    end,
  },
}

-- The earlier fit's terms, with inputs matched by name. A term with an absent input is left out.
local function powers_for(inputs, earlier)
  local position_of, all = lists.positions(inputs.names), {}
  for _, term in ipairs(earlier.powers) do
    local moved, whole = {}, true
    for k = 1, #term, 2 do
      moved[k], moved[k + 1] = position_of[earlier.inputs.names[term[k]]], term[k + 1]
      whole = whole and moved[k] ~= nil
    end
    all[#all + 1] = whole and moved or nil
  end
  return all
end

-- The internal option `like`, a fitted chaos, keeps its terms and only solves again.
function chaos.start(data, options)
  return bind.start(data, {
    seed = options.seed,
    effort = options.effort,
    degree = options.degree,
    max_terms = options.max_terms,
    powers = options.like and powers_for(data.inputs, options.like),
    curved = options.like and options.like.curved,
  })
end

function chaos.fields(result, data)
  result.title, result.degree, result.order = "polynomial chaos", 0, 0
  for _, term in ipairs(result.powers) do
    local degree = 0
    for k = 1, #term, 2 do
      degree = degree + (data.inputs.dists[term[k]].levels and 1 or term[k + 1])
    end
    result.degree = math.max(result.degree, degree)
    result.order = math.max(result.order, #term // 2)
  end
  return result
end

function chaos.methods:describe()
  local lines = {
    ("%s from %s, up to degree %d and %s a term"):format(
      text.count(self.terms, "term"),
      text.count(self.rows, "row"),
      self.degree,
      text.count(self.order, "input")
    ),
  }
  if self.loo_error == self.loo_error then
    lines[2] = ("corrected leave-one-out error %s of the variance"):format(
      text.number(self.loo_error, 3)
    )
  end
  return lines
end

return chaos
