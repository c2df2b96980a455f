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

---Quick, and able to pick their inputs from hundreds.
entrants.screens = { interacting }

entrants.quick = { { name = "lowrank", options = {}, widest = 60 }, interacting, additive }

entrants.slow = { { name = "ridges", options = {}, widest = 10 } }

return entrants
