-- The surrogate's errors on held-out rows: against its prediction, against an input, or counted.
local of_fit = require "sobolab.result.fit_figures"

---@type Panel
return {
  rank = 3,
  title = function(state)
    return state.residuals == "input" and "Residuals by " .. state:selected_input()
      or state.residuals == "histogram" and "Residuals, counted"
      or "Residuals, held out"
  end,
  version = function(state)
    return state:version(state.residuals, state.residuals == "input" and state:selected() or 0)
  end,
  content = function(state)
    local position = state:surrogate_in_focus()
    local q2, color, fit =
      state:outcome(position).q2, state.run.contenders[position].color, state:fit()
    if fit then
      local note =
        { { "Q² ", "muted" }, { (q2 > 0.999 and "%.5f" or "%.3f"):format(q2), "strong" } }
      return of_fit.residuals(fit, state.residuals, state:selected_input(), color), note
    end
  end,
}
