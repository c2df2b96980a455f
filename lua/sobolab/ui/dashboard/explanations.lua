-- What `?` says of each panel, by the name of its file.

local MODEL_ERROR = "Model error is how far the surrogate is from the output, on rows that it did \z
  not see."
local RATE = " The rate is the slope: -0.5 means that four times the rows halve the error."

---@type table<string, string|fun(state: Session): string>
return {
  convergence = function(state)
    local second = state.settings.fn
        and " Index error is how far its indices are from the true ones."
      or " The true indices are unknown, so the width of the widest interval stands beside it."
    return MODEL_ERROR .. second .. RATE
  end,
  indices = function(state)
    local range = state.settings.fn
        and "The range is that of the replicate samples: it shows spread, and not bias."
      or "The interval should hold the true share."
    return "The first index is the share of the output's variance that an input drives alone. The \z
      total index adds what it drives with others; near 0, the input can be fixed. " .. range
  end,
  residuals = "What the surrogate misses on rows that it did not see; a pattern is an effect that \z
    it lacks. Q² is the share of the variance that it predicts there: 1 is perfect, and 0 is no \z
    better than the mean.",
  effect = "The mean output at each value of the selected input, over the runs. The more this \z
    curve varies, the larger the input's first index.",
  traces = "The leading indices as the sample grows. One that still moves needs more rows.",
  pairs = "The share of the variance that two inputs drive only together, beyond what each does \z
    alone.",
  morris = "One input at a time is moved, from many starting points. μ* is the mean size of the \z
    change in the output: near 0, the input does nothing. σ is how much that change varies: if it \z
    is large, the effect is curved or depends on other inputs.",
}
