-- The pure interaction of each pair of the leading inputs.
local of_indices = require "sobolab.figure.of_indices"

---@type Panel
return {
  rank = 6,
  title = "Pair interactions",
  version = function(state, width, height)
    return state:version(width, height)
  end,
  content = function(state, width, height)
    local found = state:outcome(state:surrogate_in_focus()).indices
    local top = found and found.pairs and found.pairs[1]
    if not top or top.second < 1e-6 then
      return found
        and {
          notice = found.pairs and "This surrogate has no pair interactions."
            or "This surrogate's pairs are not known.",
        }
    end
    local most = math.max(math.min((height or 12) - 2, ((width or 60) - 16) // 4, 20), 2)
    local note = {
      { ("%s × %s "):format(top.names[1], top.names[2]), "muted" },
      { ("%.3f"):format(top.second), "strong" },
    }
    return of_indices.pairs(found, { most = most }), note
  end,
}
