-- How the accuracy benchmark scores estimates and intervals.
local scores = {}

---@class Tally sums over the indices above 0.02
---@field count integer
---@field judged integer those whose interval, or its miss, is larger than the truth's own error
---@field covered integer of those
---@field score number of the width, plus 40 times any miss beyond the truth's own error

local SMALLEST, SLACK = 0.02, 0.003

---@param case AccuracyCase
---@param first number[]
---@param total number[]
---@return number error the sum of |S - true| and |T - true|
function scores.error(case, first, total)
  local sum = 0
  for input, share in ipairs(case.first) do
    sum = sum + math.abs(first[input] - share) + math.abs(total[input] - case.total[input])
  end
  return sum
end

---@return Tally
function scores.new_tally()
  return { count = 0, judged = 0, covered = 0, score = 0 }
end

---@param tally Tally
---@param truth number[]
---@param low number[]
---@param high number[]
function scores.add(tally, truth, low, high)
  for input, share in ipairs(truth) do
    if share > SMALLEST then
      local miss = math.max(low[input] - share, share - high[input], 0)
      local width = high[input] - low[input]
      tally.count, tally.score =
        tally.count + 1, tally.score + width + 40 * math.max(miss - SLACK, 0)
      if width > SLACK or miss > SLACK then
        tally.judged, tally.covered = tally.judged + 1, tally.covered + (miss == 0 and 1 or 0)
      end
    end
  end
end

return scores
