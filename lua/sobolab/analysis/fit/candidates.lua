-- Who enters the race, and with what settings. They depend on the table's size alone.
local entrants = {}

local function most_terms(data)
  return math.max(math.min(data.rows // 3, 151), 5)
end

---@param degree integer
---@return Entrant
function entrants.mars(degree)
  return {
    name = "mars",
    options = function(data)
      return { degree = degree, max_terms = most_terms(data), threshold = 1e-5 }
    end,
  }
end

local additive, interacting = entrants.mars(1), entrants.mars(3)

-- On a large table one row has no say in a fit's structure, so later folds build on the first.
local MANY_ROWS = 3000
local MOST_LEVELS = 150

local function like_inherited(_, _, _, inherited)
  return { like = inherited }
end

local chaos = {
  name = "chaos",
  frozen = like_inherited,
  options = function(data, fold, earlier)
    return { like = data.rows > MANY_ROWS and fold ~= 0 and earlier or nil }
  end,
}
local lowrank = { name = "lowrank", options = {}, widest = 60 }

local function same_inputs(fitted, data)
  return fitted and table.concat(fitted.inputs.names, "\0") == table.concat(data.inputs.names, "\0")
end

local ridges = {
  name = "ridges",
  widest = 10,
  options = function(data, _, earlier, inherited)
    if same_inputs(inherited, data) then
      return { start = inherited, iterations = 20 }
    end
    return data.rows > MANY_ROWS
        and same_inputs(earlier, data)
        and { start = earlier, iterations = 16 }
      or {}
  end,
}

-- With many rows an input, the first fold's length scales carry next to nothing of any one row, so
-- the other folds may use them. With few, each fold must learn its own.
local gp = {
  name = "gp",
  frozen = like_inherited,
  widest = 24,
  options = function(data, fold, earlier, inherited)
    if data.rows < 25 * #data.inputs or not earlier then
      return { start = inherited, effort = inherited and 0.3 }
    end
    return fold == 0 and not inherited and { start = earlier } or { like = earlier }
  end,
}

---Quick, and able to pick their inputs from hundreds.
entrants.screens = { interacting, chaos }

entrants.quick = { lowrank, chaos, interacting, additive }

---Those that enter unless a quick one is already exact. Ridges have weights for every category.
---@param given Inputs
---@return Entrant[]
function entrants.slow(given)
  local levels = 0
  for _, law in ipairs(given.dists) do
    levels = levels + #(law.levels or {})
  end
  return { gp, levels <= MOST_LEVELS and ridges or nil }
end

return entrants
