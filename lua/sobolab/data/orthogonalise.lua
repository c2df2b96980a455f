-- Modified Gram-Schmidt: each column less its least-squares line in the columns before it.
local statistics = require "sobolab.bind.array_statistics"

---@class Residual
---@field values Array with mean 0
---@field variance number their mean square; 0 if the earlier columns determine this one
---@field coefficients number[] of the columns up to this one, whose sum they are but for a constant

local DETERMINED = 1e-20 -- of a column's variance

---@param columns Array[]
---@return Residual[]
return function(columns)
  local residuals = {}
  for position, column in ipairs(columns) do
    local values, coefficients = column - column:mean(), { [position] = 1 }
    local whole = (values * values):mean()
    for before, earlier in ipairs(residuals) do
      local product = statistics.dot(values, earlier.values) / #values
      local slope = earlier.variance > 0 and product / earlier.variance or 0
      local own = earlier.coefficients
      values = statistics.weighted_sum({ values, earlier.values }, { 1, -slope })
      coefficients[before] = 0
      for place = 1, before do
        coefficients[place] = coefficients[place] - slope * own[place]
      end
    end
    local variance = (values * values):mean()
    variance = variance > DETERMINED * whole and variance or 0
    residuals[position] = { values = values, variance = variance, coefficients = coefficients }
  end
  return residuals
end
