-- Linear functions of correlated normal inputs, and their indices in closed form.
local tied_normals = {}

---@param correlation number[][]
---@return Inputs
function tied_normals.inputs(correlation)
  local declared = { correlation = correlation }
  for position = 1, #correlation do
    declared[position] = { "x" .. position, dist.normal(0, 1) }
  end
  return inputs(declared)
end

---@param count integer
---@param entry fun(i: integer, j: integer): number for i < j
---@return number[][]
function tied_normals.matrix(count, entry)
  local matrix = {}
  for i = 1, count do
    matrix[i] = {}
    for j = 1, count do
      matrix[i][j] = i == j and 1 or entry(math.min(i, j), math.max(i, j))
    end
  end
  return matrix
end

-- Var(b'x | the inputs in the bits of `known`), by eliminating them from the covariance.
local function left_over(correlation, slopes, known)
  local count, variance = #slopes, 0
  local c = tied_normals.matrix(count, function(i, j)
    return correlation[i][j]
  end)
  for k = 1, count do
    local pivot = table.move(c[k], 1, count, 1, {})
    for i = 1, known >> k - 1 & 1 == 1 and count or 0 do
      for j = 1, count do
        c[i][j] = c[i][j] - pivot[i] * pivot[j] / pivot[k]
      end
    end
  end
  for i = 1, count do
    for j = 1, count do
      variance = variance + slopes[i] * c[i][j] * slopes[j]
    end
  end
  return variance
end

---S, T and Shapley effects from the variance that is left when each set of inputs is known.
---@param count integer
---@param left fun(known: integer): number
---@param noise? number a variance
---@return {first: number[], total: number[], shapley: number[]}
function tied_normals.from_losses(count, left, noise)
  local all, losses, sizes, ways = (1 << count) - 1, {}, { [0] = 0 }, { [0] = 1 }
  for known = 0, all do
    losses[known], sizes[known] = left(known), sizes[known >> 1] + (known & 1)
  end
  for size = 1, count do
    ways[size] = ways[size - 1] * (count - size) / size
  end
  local found, variance = { first = {}, total = {}, shapley = {} }, losses[0] + (noise or 0)
  for i = 1, count do
    local bit, sum = 1 << i - 1, 0
    for known = 0, all do
      if known & bit == 0 then
        sum = sum + (losses[known] - losses[known | bit]) / count / ways[sizes[known]]
      end
    end
    found.first[i], found.total[i] =
      (losses[0] - losses[bit]) / variance, losses[all - bit] / variance
    found.shapley[i] = sum / variance
  end
  return found
end

---@param correlation number[][]
---@param slopes number[]
---@param noise? number a variance
---@return {first: number[], total: number[], shapley: number[]}
function tied_normals.truth(correlation, slopes, noise)
  return tied_normals.from_losses(#slopes, function(known)
    return left_over(correlation, slopes, known)
  end, noise)
end

return tied_normals
