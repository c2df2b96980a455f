-- The methods of a model that ask about its output's distribution.
local answers = require "sobolab.result.answers"
local check = require "sobolab.base.check"
local event = require "sobolab.analysis.answers.event"
local failure = require "sobolab.base.failure"
local maps = require "sobolab.base.maps"
local measures = require "sobolab.analysis.answers.measures"
local model = require "sobolab.models.model"
local population = require "sobolab.analysis.answers.population"
local result = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"
local what_if = require "sobolab.analysis.answers.what_if"

local Model = {}

local OPTIONS = { n = check.integer(64, 1 << 22), level = check.probability, seed = check.seed }
local WITH_THRESHOLDS = maps.update(maps.copy(event.options), OPTIONS)

local PRINTED = {
  ---@param found WhatIf
  ---@return string
  __tostring = function(found)
    local lines = {}
    text.add_wrapped(
      lines,
      "",
      table.concat(answers.what_if(found), " "),
      text.terminal_width(1) or 80
    )
    return table.concat(lines, "\n")
  end,
}

---@param f Model
---@param options table checked
---@return Asking
local function asking_for(f, options)
  local level = options.level or f.uncertainty and f.uncertainty.level or 0.95
  return { n = options.n, level = level, seed = seed.draw(options.seed) }
end

---The output's `mean`, `sd` and `quantiles` when some inputs are fixed at a value, or kept within a
---range {low, high}. With `above` or `below`, `event` has that `probability`. Each comes with an
---interval, as `mean_lo` and `mean_hi`; for the surrogate of an analysis it allows for the fit's
---error. A surrogate refuses to go beyond its rows. `n` is the number of points to evaluate.
---@param settings? table<string, number|string|number[]>
---@param options? {above?: number, below?: number, n?: integer, level?: number, seed?: integer}
---@return WhatIf
---@usage fn.flood():what_if({Hd = {8, 9}, Ks = 25}, {above = -8})
function Model:what_if(settings, options)
  model.check(self, "what_if: self")
  options = check.options(options, WITH_THRESHOLDS, "what_if")
  settings = check.table(settings == nil and {} or settings, "what_if: the settings")
  return setmetatable(what_if.answer(self, settings, options, asking_for(self, options)), PRINTED)
end

---Borgonovo's `delta`, `pawn` and the partial rank correlation `prcc` of each input, or those of
---them that are named. `n` is about how many points each measure evaluates.
---@param names? string|string[]
---@param options? {n?: integer, level?: number, seed?: integer}
---@return Indices
---@usage fn.ishigami():measures("delta,pawn")
function Model:measures(names, options)
  model.check(self, "measures: self")
  local wanted = measures.check(names == nil and measures.NAMES or names, "measures: the names")
  local asking = asking_for(self, check.options(options, OPTIONS, "measures"))
  local estimates, notes = measures.of(self, population.of(self), wanted, asking)
  if not next(estimates) then
    failure.raise("measures: %s", notes[1] or "name at least one")
  end
  local fields = { names = self.inputs.names, title = self.title, method = "quasi-random points" }
  fields.level, fields.notes = asking.level, notes
  return result.new(fields, estimates)
end

return Model
