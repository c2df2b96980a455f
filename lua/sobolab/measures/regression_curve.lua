-- The mean of y at given values of x, from rows: a least-squares natural cubic spline, or the means
-- of categories.
local arrays = require "sobolab.bind.array"
local lists = require "sobolab.base.lists"
local sum_of = require "sobolab.models.sum_of"
local units = require "sobolab.bind.units"

local regression_curve = {}

---@class RegressionCurve
---@field fitted fun(y: Array): Array the curve through any y, at the values asked for
---@field variances Array of the curve through the y that it was made with, due to the rows

---@alias BasisTerm {rows: Array, at: Array} a function at the rows, and at the values asked for

local MOST_PIECES, ROWS_A_PIECE = 32, 6
local DEGENERATE = 1e-9 -- of a term's size: what is left of it is rounding

---Extends an orthonormal basis, unless it already spans the term.
---@param basis BasisTerm[]
---@param term BasisTerm
local function add_term(basis, term)
  local rows, at = term.rows, term.at
  local size = math.sqrt((rows ^ 2):sum())
  for _, earlier in ipairs(basis) do
    local overlap = (rows * earlier.rows):sum()
    rows, at = rows - overlap * earlier.rows, at - overlap * earlier.at
  end
  local left = math.sqrt((rows ^ 2):sum())
  if left > DEGENERATE * size then
    table.insert(basis, { rows = rows / left, at = at / left })
  end
end

---Cubic on either side of the knot, and straight outside [0, 1].
---@param x Array
---@param knot number under 1
---@return Array
local function natural_term(x, knot)
  local beyond = (x - 1):max(0) ^ 3
  return ((x - knot):max(0) ^ 3 - beyond) / (1 - knot) - (x:max(0) ^ 3 - beyond)
end

---@param basis BasisTerm[]
---@param y Array
---@param where "rows"|"at"
---@return Array
local function projection(basis, y, where)
  return sum_of(lists.map(basis, function(term)
    return (term.rows * y):sum() * term[where]
  end))
end

---The pieces are halved again and again. One halving past the best by generalised cross-validation
---leaves a bias that is small beside the variance.
---@param x Array from 0 to 1
---@param y Array
---@param at Array
---@return BasisTerm[]
local function spline_basis(x, y, at)
  local basis, sizes, best, least = {}, {}, 1, math.huge
  add_term(basis, { rows = 0 * x + 1, at = 0 * at + 1 })
  add_term(basis, { rows = x, at = at })
  local pieces, sorted = 1, x:sorted()
  repeat
    for odd = 1, pieces - 1, 2 do
      local knot = sorted:quantile(odd / pieces) --[[@as number]]
      if knot < 1 then
        add_term(basis, { rows = natural_term(x, knot), at = natural_term(at, knot) })
      end
    end
    table.insert(sizes, #basis)
    local score = ((y - projection(basis, y, "rows")) ^ 2):sum() / (#x - #basis) ^ 2
    if score < least then
      best, least = #sizes, score
    end
    pieces = 2 * pieces
  until pieces > math.min(MOST_PIECES, #x / ROWS_A_PIECE)
  return lists.copy(basis, sizes[best + 1] or sizes[best])
end

---The variances are White's, from each row's residual when it is left out, so that the scatter may
---differ along x.
---@param x Array
---@param y Array
---@param at Array
---@return RegressionCurve
function regression_curve.of_numbers(x, y, at)
  local low, range = x:min(), math.max(x:max() - x:min(), 1e-300)
  local basis = spline_basis((x - low) / range, y, (at - low) / range)
  local leverage = sum_of(lists.map(basis, function(term)
    return term.rows ^ 2
  end))
  local residuals = (y - projection(basis, y, "rows")) / (1 - leverage):max(1 / #x)
  local variances = 0 * at
  for position, term in ipairs(basis) do
    local weighted = term.rows * residuals ^ 2
    for other = 1, position do
      local covariance = (other == position and 1 or 2) * (weighted * basis[other].rows):sum()
      variances = variances + covariance * term.at * basis[other].at
    end
  end
  return {
    fitted = function(values)
      return projection(basis, values, "at")
    end,
    variances = variances:max(0),
  }
end

---A category with no rows has no mean. One with few borrows a row's worth of the overall variance.
---@param codes Array
---@param y Array
---@param at Array codes too
---@return RegressionCurve
function regression_curve.of_categories(codes, y, at)
  local numbers = units.number { codes:concat(at) }
  local of_row, wanted = numbers:slice(1, #codes), numbers:slice(#codes + 1)
  local means, counts = units.means(y, of_row)
  ---@param values Array one for each category among the rows
  ---@return Array
  local function spread_out(values)
    return values:concat(arrays.steps(#at, 0 / 0, 0)):take(wanted)
  end
  local squares = units.sums((y - means:take(of_row)) ^ 2, of_row) + y:variance()
  return {
    fitted = function(values)
      return spread_out((units.means(values, of_row)))
    end,
    variances = spread_out(squares / counts ^ 2),
  }
end

return regression_curve
