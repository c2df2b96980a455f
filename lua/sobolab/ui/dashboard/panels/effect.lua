-- The selected input's main effect over the data, fitted and true.
local of_fit = require "sobolab.result.fit_figures"

-- A true curve may cost many runs, so it waits for the true indices and is then kept.
local function true_curve(run, input)
  run.true_curves = run.true_curves or {}
  run.true_curves[input] = run.true_curves[input] or run.truth and of_fit.curve(run.fn, input)
  return run.true_curves[input]
end

---@type Panel
return {
  rank = 4,
  title = function(state)
    return "Effect of " .. state:selected_input()
  end,
  version = function(state, width, height)
    return state:version(state:selected(), tostring(state.run.truth), width * height)
  end,
  content = function(state, width, height)
    local fit, input = state:fit(), state:selected_input()
    if fit then
      local drawn, thinned = of_fit.effect(fit, input, {
        truth = true_curve(state.run, input),
        color = state.run.contenders[state:surrogate_in_focus()].color,
        most = width and 2 * width * height, -- more would fill the cells solid
      })
      return drawn, thinned and { { thinned, "muted" } }
    end
  end,
}
