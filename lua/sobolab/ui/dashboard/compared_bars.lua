-- The indices on show as a figure to save: the bars of every contender, side by side.
local of_indices = require "sobolab.result.figure"

local MOST_BARS = 30

---@param state Session
---@return Figure?
return function(state)
  local run, whole = state.run, nil
  local truth = run.truth
  local aim = truth and run.scaled and { first = truth.scaled, total = truth.scaled } or truth
  for position, contender in ipairs(run.contenders) do
    local found = state:outcome(position).indices
    if found then
      local bars = of_indices.bars(found, {
        truth = aim,
        order = state:ranking(),
        most = MOST_BARS // (2 * #run.contenders),
        color = contender.color,
        name = run.contenders[2] and contender.label,
      })
      whole = whole and whole + bars or bars
    end
  end
  if whole and truth and run.scaled then
    local scaled = "The true indices are scaled to sum to 1."
    return whole:with { caption = whole.caption and whole.caption .. " " .. scaled or scaled }
  end
  return whole
end
