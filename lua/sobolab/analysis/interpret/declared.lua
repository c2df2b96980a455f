-- Tests declared distributions against the rows. Rows that cover a declared distribution without
-- following it are reweighted; where they do not cover it, there is no answer but extrapolation.
local bind = require "sobolab.bind.dist"
local failure = require "sobolab.base.failure"
local text = require "sobolab.base.text"

local declared = {}

local FALSE_ALARM = 1e-4 -- the chance that a test rejects a table that follows its distributions

local function refuse(name, law, own, cause)
  failure.raise(
    "%s is declared as %s, but its rows run from %s to %s and %s: mend the declaration, or leave \z
      it out",
    name,
    tostring(law),
    text.number(own.low),
    text.number(own.high),
    cause
  )
end

-- A probability q escapes n rows with chance exp(-n q), in any of n gaps.
local function check_cover(name, law, own, found, n, count)
  local surprise = math.log(count / FALSE_ALARM)
  local on_a_grid = own.atom_count <= 12 and not law.atom_count
  local missed = found.outside > math.max((surprise + 3) / n, 0.005)
  if on_a_grid then -- each level stands for a cell around it
    missed = missed and found.outside > 1.05 / own.atom_count
  end
  local within = law.levels and n or math.max(n * (own:cdf(law.high) - own:cdf(law.low)), 1)
  local expected = surprise + math.log(n)
  local widest_gap = math.max(math.min(expected / within, 0.5), expected / n)
  if missed and not law.levels then
    refuse(name, law, own, ("leave out %.0f%% of that"):format(100 * found.outside))
  elseif law.levels and math.max(found.outside, found.gap) > surprise / n then
    failure.raise("%s is declared as %s, but some of those are in no row", name, tostring(law))
  elseif not on_a_grid and found.gap > math.max(widest_gap, 3 / own.atom_count, 0.05) then
    refuse(name, law, own, ("skip a stretch that holds %.0f%% of that"):format(100 * found.gap))
  end
end

---@param rows Rows its notes may grow
---@return Array? weights for each row, with mean 1; nil if the rows follow the distributions
function declared.weights(rows)
  local data, n = rows.data, rows.cluster_count
  local weights, names = nil, {}
  -- The Dvoretzky-Kiefer-Wolfowitz bound on Kolmogorov's distance.
  local limit = math.sqrt(math.log(2 * #data.x / FALSE_ALARM) / (2 * n))
  for position, law in ipairs(data.inputs.dists) do
    local name, own = data.inputs.names[position], rows.laws[position]
    local found = not law.from_rows and bind.compare(own, law)
    if found then
      check_cover(name, law, own, found, n, #data.x)
    end
    if found and found.distance > math.max(limit, 0.01) then
      local ratios = bind.density_ratios(own, law, math.ceil(n ^ 0.4), data.x[position])
      weights, names[#names + 1] = weights and weights * ratios or ratios, name
    end
  end
  if not weights then
    return nil
  end
  local worth = weights:sum() > 0 and n * weights:mean() ^ 2 / (weights * weights):mean() or 0
  if worth < 10 then
    failure.raise(
      "the rows contradict the declared distribution of %s, and too few lie where it does: mend \z
        the declaration, or leave it out",
      text.join(names, 8)
    )
  end
  rows.notes[#rows.notes + 1] = ("The rows do not follow the declared distribution of %s. The \z
    indices are for the declared one, and the rows, reweighted, are worth about %s."):format(
    text.join(names, 8),
    text.count(math.floor(worth))
  )
  return weights / weights:mean()
end

return declared
