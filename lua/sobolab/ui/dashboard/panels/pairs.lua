-- The pure interaction of each pair of the leading inputs.
local of_indices = require "sobolab.result.figure"
local sobol = require "sobolab.measures.sobol"

local MOST_SAMPLED, ROWS = 30, 2048

-- A forest's pairs have no closed form, so they are sampled, for the step on show alone.
local function with_pairs(state)
  local found = state:outcome(state:surrogate_in_focus()).indices
  local fit = found and not found.pairs and #found.names <= MOST_SAMPLED and state:fit()
  return fit and sobol(fit.surrogate, { second = true, n = ROWS, seed = 1 }) or found
end

local function content(state, width, height)
  local found = with_pairs(state)
  local top = found and found.pairs and found.pairs[1]
  if not top or top.second < 1e-6 then
    local none = "This surrogate has no pair interactions."
    return found and { notice = found.pairs and none or "There are too many pairs to find." }
  end
  local most = math.max(math.min((height or 12) - 2, ((width or 60) - 16) // 4, 20), 2)
  return of_indices.pairs(found, { most = most }),
    {
      { ("%s × %s "):format(top.names[1], top.names[2]), "muted" },
      { ("%.3f"):format(top.second), "strong" },
    }
end

---@type Panel
return {
  rank = 6,
  title = "Pair interactions",
  version = function(state, width, height)
    return state:version(width, height)
  end,
  content = content,
}
