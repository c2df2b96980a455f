-- Cross-validation: each candidate is fitted without each fold, once, and scored on that fold.
local blend = require("sobolab.bind.model").blend
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local transformed = require "sobolab.models.transformed"

local cross_validation = {}

---@class FitContext what a candidate's options may depend on
---@field data Training the rows to fit
---@field held_out? Training
---@field is_whole boolean no rows are held out
---@field is_large boolean no one row has a say in a fit's structure, or most held-out rows are in
---no fit, so folds may share that structure
---@field first_fold? Model its fit without the first fold

---@class Candidate a surrogate with its settings
---@field name? string the surrogate's; the registry fills it in
---@field options table|fun(fit: FitContext): table
---@field cost? number orders the candidates; the costliest start first
---@field slow? boolean it enters only if no quick candidate is exact
---@field scales? boolean it is for large tables alone, and takes all their rows at little cost
---@field is_serial? boolean a fit takes one thread, and does not depend on another fold's
---@field suits? fun(given: Inputs): boolean
---@field longest? integer with more rows than this, it costs too much
---@field widest? integer with more inputs than this, it gets those that the screens use
---@field widest_dependent? integer with more inputs, if some are dependent, it costs too much
---@field screens? boolean it picks its own inputs quickly, and so screens for the others
---@field link? Link it fits the output on that scale
---@field posterior? Posterior it is no surrogate, and comes with its own held-out residuals
---@field is_required? boolean the user asked for it, so its failure ends the work

---@class Score a candidate's held-out errors
---@field candidate Candidate
---@field fit Model without the first fold
---@field square number their mean square
---@field absolute number their mean size

---@class Folds
---@field data Training all the rows
---@field count integer
---@field seed integer
---@field held Training[] each fold's rows, taken when they are first wanted
---@field private positions Array[] of those
---@field fold_of_row Array 0 for a row that is never held out
---@field order Array their positions, fold after fold
---@field fits table<Candidate, Model[]> by fold
---@field screens Candidate[]
---@field private plan FoldPlan
---@field private kept Training[]
---@field private narrowed Training[]
---@field private screened Training[]
---@field private misses table<Candidate|Folds, Array[]>
local Folds = {}
Folds.__index = Folds

---@class FoldPlan
---@field count integer
---@field seed integer
---@field held_in Array each row's fold, or 0 for one that is never held out
---@field fitted_unless Array the fold without which each row is not fitted, or 0 for never fitted
---@field screens? Candidate[]
---@field narrow? fun(data: Training): Training? to the inputs that any candidate may use
---@field screen_once? boolean those of the first fold serve all
---@field useful_inputs? fun(fits: Model[]): integer[] from the screens' fits to one fold

---The "fold" that holds out nothing.
cross_validation.WHOLE = 0

local MANY_ROWS = 3000

---@param data Training
---@param plan FoldPlan
---@return Folds
function cross_validation.new(data, plan)
  local self = { data = data, plan = plan, count = plan.count, seed = plan.seed }
  self.screens = plan.screens or {}
  self.fold_of_row = plan.held_in
  self.kept, self.fits, self.misses, self.screened, self.narrowed = {}, {}, {}, {}, {}
  local positions = {}
  for fold = 1, plan.count do
    positions[fold] = plan.held_in:eq(fold):which()
  end
  self.positions = positions
  self.held = setmetatable({}, {
    __index = function(held, fold)
      held[fold] = positions[fold] and data:take(positions[fold])
      return rawget(held, fold)
    end,
  })
  self.order = positions[1]:concat(table.unpack(positions, 2))
  return setmetatable(self, Folds)
end

---@param plan FoldPlan
---@param fold integer
---@return Array positions
local function fitted_without(plan, fold)
  return (plan.fitted_unless:ne(fold) * plan.fitted_unless:ne(0)):which()
end

---The rows that are fitted when `fold` is held out.
---@param fold integer
---@return Training
function Folds:training(fold)
  self.kept[fold] = self.kept[fold] or self.data:take(fitted_without(self.plan, fold))
  return self.kept[fold]
end

---@private
---@param candidate Candidate
---@return boolean
function Folds:needs_screening(candidate)
  return #self.data.x > (candidate.widest or math.huge)
end

---@private
---@param candidate Candidate
---@param fold integer
---@return Training
function Folds:rows_for(candidate, fold)
  self.narrowed[fold] = self.narrowed[fold]
    or self.plan.narrow and self.plan.narrow(self:training(fold))
    or self:training(fold)
  if not self:needs_screening(candidate) then
    return self.narrowed[fold]
  elseif not self.screened[fold] then
    local fits = lists.map(self.screens, function(screen)
      return self.fits[screen][self.plan.screen_once and 1 or fold]
    end)
    local position_of = lists.positions(self.data.inputs.names)
    self.screened[fold] =
      self:training(fold):select(lists.map(self.plan.useful_inputs(fits), function(own)
        return position_of[fits[1].inputs.names[own]]
      end))
  end
  return self.screened[fold]
end

---@param fitted Model?
---@return Model? fit to start from, unless it only stands in for one that failed
local function if_sound(fitted)
  if fitted and not fitted.failure then
    return transformed.inner(fitted)
  end
end

---@class FitRequest
---@field name string
---@field data Training
---@field options table
---@field candidate Candidate
---@field fold integer

---@private
---@param candidate Candidate
---@param fold integer
---@return FitRequest
function Folds:request(candidate, fold)
  local data, given = self:rows_for(candidate, fold), candidate.options
  if candidate.link then
    data = transformed.rows(data, candidate.link)
  end
  if type(given) == "function" then
    given = given {
      data = data,
      held_out = self.held[fold],
      is_whole = fold == cross_validation.WHOLE,
      is_large = data.rows > MANY_ROWS or 3 * data.rows < #self.order,
      first_fold = if_sound(self.fits[candidate][1]),
    }
  end
  local options = maps.update({ seed = seed.derive(self.seed, fold) }, given)
  return {
    name = candidate.name,
    data = data,
    options = options,
    candidate = candidate,
    fold = fold,
  }
end

---The mean stands in for a fit that fails, and so its candidate falls behind.
---@param requests FitRequest[]
---@return Model[]
local function fit_or_stand_in(requests)
  local finished, outcome = pcall(surrogate.fit_all, requests)
  if finished then
    return outcome
  elseif failure.is_external(outcome) or #requests == 1 and requests[1].candidate.is_required then
    error(outcome, 0)
  elseif #requests > 1 then
    return lists.map(requests, function(request)
      return fit_or_stand_in({ request })[1]
    end)
  end
  local data = requests[1].data
  local mean = model.new {
    kind = "blend",
    title = requests[1].name .. " (failed)",
    failure = tostring(outcome),
    inputs = data.inputs,
    output = data.name,
    rows = data.rows,
    handle = blend(data.inputs, data.y:mean(), {}, {}),
  }
  return { mean }
end

---A lone candidate that leaves threads idle gives them the folds that it will be asked for next.
---@private
---@param candidate Candidate
---@param wanted integer[]
---@return integer[] folds
function Folds:filling_threads(candidate, wanted)
  local fits = self.fits[candidate] or {}
  local missing = lists.filter(wanted, function(fold)
    return not fits[fold]
  end)
  if not candidate.is_serial then
    return missing
  end
  for _, fold in ipairs(lists.concat(lists.up_to(self.count), { cross_validation.WHOLE })) do
    if #missing % job.threads() > 0 and not (fits[fold] or lists.find(missing, fold)) then
      table.insert(missing, fold)
    end
  end
  return missing
end

---Fits what has not been fitted yet, side by side. List the slowest candidates first.
---@param candidates Candidate[]
---@param wanted integer[] folds
function Folds:fit(candidates, wanted)
  local requests, seen = {}, {}
  wanted = #candidates == 1 and self:filling_threads(candidates[1], wanted) or wanted
  for _, candidate in ipairs(candidates) do
    if self:needs_screening(candidate) then
      self:fit(self.screens, self.plan.screen_once and { 1 } or wanted)
    end
  end
  for _, candidate in ipairs(candidates) do
    self.fits[candidate] = self.fits[candidate] or {}
    for _, fold in ipairs(wanted) do
      if not (self.fits[candidate][fold] or seen[candidate]) then
        job.checkpoint()
        table.insert(requests, self:request(candidate, fold))
      end
    end
    seen[candidate] = true
  end
  if #requests > 0 then
    for position, fitted in ipairs(fit_or_stand_in(requests)) do
      local request = requests[position]
      local link = not fitted.failure and request.candidate.link
      self.fits[request.candidate][request.fold] = link
          and transformed.model(fitted, request.data, link)
        or fitted
    end
  end
end

---Takes in a candidate that has found its own held-out residuals.
---@param candidate Candidate
---@param fitted Model to all rows; it stands for every fold's fit
---@param residuals? Array row by row
function Folds:adopt(candidate, fitted, residuals)
  self.fits[candidate], self.misses[candidate] = { [cross_validation.WHOLE] = fitted }, {}
  for fold = 1, self.count do
    self.fits[candidate][fold] = fitted
    self.misses[candidate][fold] = residuals and residuals:take(self.positions[fold])
  end
end

---@param candidate Candidate
---@return Model[] fits by fold
function Folds:fit_each_fold(candidate)
  self:fit({ candidate }, lists.up_to(self.count))
  return self.fits[candidate]
end

---A fit's outputs at rows that hold all the inputs, of which it may use only some.
---@param fitted Model
---@param names string[]
---@param columns Array[]
---@return Array
function cross_validation.predict(fitted, names, columns)
  local position_of = lists.positions(names)
  local own = lists.map(fitted.inputs.names, function(name)
    return columns[position_of[name]]
  end)
  return model.evaluate(fitted, own)
end

---One fold's held-out residuals. With no candidate, those of the training rows' mean.
---@param candidate Candidate?
---@param fold integer
---@return Array
function Folds:fold_residuals(candidate, fold)
  local known, y = self.misses[candidate or self] or {}, self.data.y
  self.misses[candidate or self] = known
  if not known[fold] and candidate then
    local held = self.held[fold]
    known[fold] = held.y
      - cross_validation.predict(self.fits[candidate][fold], held.inputs.names, held.x)
  elseif not known[fold] then
    known[fold] = y:take(self.positions[fold]) - y:take(fitted_without(self.plan, fold)):mean()
  end
  return known[fold]
end

---Those of the first `count` folds, or of all, fold after fold.
---@param candidate Candidate?
---@param count? integer
---@return Array
function Folds:residuals(candidate, count)
  local parts = lists.map(lists.up_to(count or self.count), function(fold)
    return self:fold_residuals(candidate, fold)
  end)
  return parts[1]:concat(table.unpack(parts, 2))
end

---@param value number
---@return number value infinite in place of NaN
function cross_validation.or_infinite(value)
  return value == value and value or math.huge
end

---Fits the first `count` folds, and scores the candidates there, best first.
---@param candidates Candidate[]
---@param count integer
---@return Score[]
function Folds:rank(candidates, count)
  self:fit(candidates, lists.up_to(count))
  local scores = lists.map(candidates, function(candidate)
    local misses = self:residuals(candidate, count)
    return {
      candidate = candidate,
      fit = self.fits[candidate][1],
      square = cross_validation.or_infinite((misses * misses):mean()),
      absolute = cross_validation.or_infinite(misses:abs():mean()),
    }
  end)
  return lists.sorted_by(scores, function(score)
    return score.square
  end)
end

return cross_validation
