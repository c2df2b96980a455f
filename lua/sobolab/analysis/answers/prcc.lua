-- Partial rank correlation coefficients: the correlation of an input's ranks with the output's,
-- once a line in the other inputs' ranks is taken from both.
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local orthogonalise = require "sobolab.data.orthogonalise"
local quantiles = require "sobolab.bind.quantiles"

local NAN = 0 / 0

---With P the inverse of the ranks' covariance, PRCC = -P(i, y) / sqrt(P(i, i) P(y, y)), and P is
---the sum of c c' / variance over the residuals of Gram-Schmidt.
---@param residuals Residual[] the output's last
---@param input integer
---@return number coefficient NaN if the other inputs determine this one
local function partial(residuals, input)
  local last, precision = residuals[#residuals], 0
  for position = input, #residuals - 1 do
    local own = residuals[position]
    if own.variance > 0 then
      precision = precision + own.coefficients[input] ^ 2 / own.variance
    elseif math.abs(own.coefficients[input]) > 1e-9 then
      return NAN
    end
  end
  local slope = -last.coefficients[input]
  if last.variance == 0 and math.abs(slope) < 1e-9 then
    return 0
  end
  return slope / math.sqrt(slope ^ 2 + precision * last.variance)
end

---Categories have no ranks, and are left out. The interval is by Fisher's transformation, with the
---variance of Bonett and Wright (2000).
---@param x Array[]
---@param y Array
---@param clusters number how many independent rows there are
---@param level number
---@return Estimate
return function(x, y, clusters, level)
  local numeric = lists.filter(x, function(column)
    return not column:levels()
  end)
  local residuals = orthogonalise(lists.map(lists.concat(numeric, { y }), function(column)
    return column:ranks()
  end))
  local freedom, place = clusters - #numeric - 2, 0
  return measure.collect(#x, function(input)
    place = place + (x[input]:levels() and 0 or 1)
    if x[input]:levels() or freedom < 1 then
      return NAN, NAN, NAN
    end
    local r = partial(residuals, place)
    local odds = math.exp(2 * quantiles.normal(level) * math.sqrt((1 + r * r / 2) / freedom))
    local up, down = 1 + r, 1 - r
    return r, (up - down * odds) / (up + down * odds), (up * odds - down) / (up * odds + down)
  end)
end
