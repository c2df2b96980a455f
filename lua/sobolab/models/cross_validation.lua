-- Cross-fitting: the rows dealt into folds, and each entrant fitted without each fold, once.
local arrays = require "sobolab.bind.array"
local exact = require "sobolab.measures.exact"
local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local folds = {}

---@class Entrant a surrogate with its settings
---@field name string
---@field options table|fun(d: Training, fold: integer, earlier: Model?, inherited: Model?): table
---`earlier` is its fit without the first fold; `inherited`, its fit of another output
---@field inherits? {key: string, fits: Model[]} such fits, and which folds they were for
---@field frozen? function like `options`, for a fit that keeps the structure of `inherited`
---@field searched? number the share of variance that it missed when it last searched
---@field widest? integer with more inputs than this, it gets those that the screens use
---@field screens? boolean it picks its own inputs quickly, and so screens for the others

---@class Folds
---@field count integer
---@field held Training[] each fold's rows
---@field order Array their positions, fold after fold
local Folds = {}
Folds.__index = Folds

---The "fold" that holds out nothing.
folds.WHOLE = 0

local COUNT = 5
local MOST_HELD, MOST_FITTED = 250000, 40000 -- rows; more would cost time and change little
local MOST_SCREENED = 24
local FRESH_ROWS = 256

---@param rows Rows
---@param start integer the seed
---@param screens Entrant[]
---@return Folds
function folds.deal(rows, start, screens)
  local self = { count = COUNT, rows = rows, seed = start, screens = screens }
  self.held, self.kept, self.fits, self.predicted, self.screened = {}, {}, {}, {}, {}
  self.key = ("%d %d %d"):format(start, rows.data.rows, rows.unit_count)
  local rows_a_unit = rows.data.rows / rows.unit_count
  local fold_of = units.deal(rows.units, COUNT, math.ceil(MOST_HELD / rows_a_unit), start)
  self.fitted_fold_of = units.deal(rows.units, COUNT, math.ceil(MOST_FITTED / rows_a_unit), start)
  if rows.data.rows > MOST_HELD then
    rows.notes[#rows.notes + 1] = ("The surrogates were fitted to %s at random, and tested on \z
      %s."):format(text.count(MOST_FITTED, "row"), text.count(MOST_HELD))
  end
  local positions = {}
  for fold = 1, COUNT do
    positions[fold] = fold_of:eq(fold):which()
    self.held[fold] = rows.data:take(positions[fold])
  end
  self.order = positions[1]:concat(table.unpack(positions, 2))
  return setmetatable(self, Folds)
end

---The rows that are fitted when `fold` is held out.
---@param fold integer
---@return Training
function Folds:training(fold)
  if not self.kept[fold] then
    local fold_of = self.fitted_fold_of
    self.kept[fold] = self.rows.data:take((fold_of:ne(fold) * fold_of:ne(0)):which())
  end
  return self.kept[fold]
end

---Rows that no fit has seen, drawn from the inputs' distributions.
---@return Array[]
function Folds:fresh()
  local given = self.rows.data.inputs
  local options = { design = #given <= 1000 and "sobol" or "lhs", seed = self.seed }
  self.fresh_rows = self.fresh_rows or given:sample(FRESH_ROWS, options).columns
  return self.fresh_rows
end

---The inputs that any screen finds of use, from that fold's training rows alone.
---@param fold integer
---@return Training
function Folds:screen(fold)
  local data, use, positions = self:training(fold), {}, {}
  for _, screen in ipairs(self.screens) do
    local total = exact.indices(
      self.fits[screen][fold],
      { brief = true, groups = { names = data.inputs.names } }
    ).total
    for position, share in ipairs(total) do
      use[position], positions[position] = (use[position] or 0) + share, position
    end
  end
  table.sort(positions, function(a, b)
    return use[a] > use[b] or use[a] == use[b] and a < b
  end)
  local count = math.min(#positions, MOST_SCREENED)
  while count > 2 and use[positions[count]] < 2e-4 do
    count = count - 1
  end
  positions = table.move(positions, 1, count, 1, {})
  table.sort(positions)
  return data:select(positions)
end

local function request(self, entrant, fold, screened)
  if screened then
    self.screened[fold] = self.screened[fold] or self:screen(fold)
  end
  local data, options = screened and self.screened[fold] or self:training(fold), {}
  local given, inherits = entrant.options, entrant.inherits
  if type(given) == "function" then
    local inherited = inherits and inherits.key == self.key and inherits.fits[fold] or nil
    given = given(data, fold, self.fits[entrant][1], inherited)
  end
  for key, value in pairs(given) do
    options[key] = value
  end
  options.seed = seed.derive(self.seed, fold)
  return { name = entrant.name, data = data, options = options, entrant = entrant, fold = fold }
end

local function fit_missing(self, entrants, wanted, screened)
  local requests, asked = {}, {}
  for _, entrant in ipairs(entrants) do
    self.fits[entrant] = self.fits[entrant] or {}
    for _, fold in ipairs(wanted) do
      if not self.fits[entrant][fold] and not asked[entrant] then
        job.checkpoint()
        requests[#requests + 1] = request(self, entrant, fold, screened[entrant])
      end
    end
    asked[entrant] = true
  end
  for position, fitted in ipairs(#requests > 0 and surrogate.fit_all(requests) or {}) do
    self.fits[requests[position].entrant][requests[position].fold] = fitted
  end
end

---Fits what has not been fitted yet, side by side. List the slowest entrants first.
---@param entrants Entrant[]
---@param wanted integer[] folds
function Folds:fit(entrants, wanted)
  local screened = {}
  for _, entrant in ipairs(entrants) do
    screened[entrant] = #self.rows.data.x > (entrant.widest or math.huge) or nil
  end
  if next(screened) then
    fit_missing(self, self.screens, wanted, {})
  end
  fit_missing(self, entrants, wanted, screened)
end

local known_indices = setmetatable({}, { __mode = "k" })

---A fit's exact first and total indices, found once; nil if it has none that can be trusted.
---@param fitted Model
---@return Indices?
function folds.exact_indices(fitted)
  if known_indices[fitted] == nil then
    local s = exact.applies(fitted) and exact.indices(fitted, { brief = true })
    known_indices[fitted] = s and s.rounding <= exact.MOST_ROUNDING and s
  end
  return known_indices[fitted] or nil
end

---A fit's outputs at rows that hold all the inputs, of which it may use only some.
---@param fitted Model
---@param names string[]
---@param columns Array[]
---@return Array
function folds.predict(fitted, names, columns)
  local by_name, own = {}, {}
  for position, name in ipairs(names) do
    by_name[name] = columns[position]
  end
  for position, name in ipairs(fitted.inputs.names) do
    own[position] = by_name[name]
  end
  return model.evaluate(fitted, own)
end

---The held-out residuals of the first `count` folds, fold after fold. With no entrant, those of
---the training rows' mean.
---@param entrant Entrant?
---@param count integer
---@return Array
function Folds:residuals(entrant, count)
  local known = self.predicted[entrant or self] or {}
  self.predicted[entrant or self] = known
  for fold = #known + 1, count do
    local held = self.held[fold]
    known[fold] = held.y
      - (
        entrant and folds.predict(self.fits[entrant][fold], held.inputs.names, held.x)
        or self:training(fold).y:mean()
      )
  end
  return known[1]:concat(table.unpack(known, 2, count))
end

---Values for the held-out rows, put back in the order of the rows; NaN for a row in no fold.
---@param values Array fold after fold
---@return Array
function Folds:in_row_order(values)
  local count = self.rows.data.rows
  local last = arrays.steps(1, count, 0)
  local placed = units.sums(values:concat(last * 0), self.order:concat(last))
  local present = units.sums(arrays.steps(#values, 1, 0):concat(last * 0), self.order:concat(last))
  return placed / present
end

return folds
