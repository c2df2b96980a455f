-- The posterior over functions as a candidate. It needs no folds of its own: its held-out residuals
-- follow from the inverse of its covariance.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.posterior"
local clamp = require "sobolab.base.clamp"
local cross_validation = require "sobolab.models.cross_validation"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local units = require "sobolab.bind.units"

local posterior = {}

---@class Posterior
---@field states {paths: userdata, noise: number}[] one for each value of the hyperparameters
---@field handle userdata its mean, as a model
---@field residuals Array held out, row by row
---@field link Link

---How many paths a state has. Each odd one and the next mirror each other.
posterior.PATHS = bind.PATHS

posterior.MOST_ROWS = 512

local MOST_INPUTS, MOST_LEVELS = 128, 200
local MOST_CLUSTERS, MOST_DEPENDENT_WORK = 128, 15000
local STATES, MANY_CELLS = 32, 2500 -- a table with more cells gets half as many
local SECONDS = 0.3 -- of the chains' work on one thread, as forecast
local FEWEST_STEPS, MOST_STEPS = 60, 150
local LINK_ROWS, LINK_EFFORT = 160, 0.2

---@param given Inputs
---@return boolean
local function suits(given)
  for _, distribution in ipairs(given.dists) do
    if #(distribution.levels or {}) > MOST_LEVELS then
      return false
    end
  end
  return #given <= MOST_INPUTS
end

---@param data Training
---@param clusters Array
---@param fold_of_row Array
---@param options {noise?: number, seed: integer, effort: number}
---@return Posterior? nil if the inputs are too many, or it failed
local function sample(data, clusters, fold_of_row, options)
  if not suits(data.inputs) then
    return nil
  end
  local n, p = data.rows, #data.x
  local affordable = options.effort
    * SECONDS
    / (1e-9 * n * (n * n / 25 + 1.5 * n * p + 60 * p + 500))
  local chains = affordable > 2 * MOST_STEPS and 4 or 2
  local states = math.sqrt(options.effort) * (n * p > MANY_CELLS and STATES / 2 or STATES)
  local request = {
    noise = options.noise,
    seed = options.seed,
    chains = chains,
    steps = math.floor(clamp(affordable / chains, FEWEST_STEPS, MOST_STEPS)),
    states = math.ceil(states / chains),
  }
  local finished, outcome = pcall(function()
    return job.run(bind.start(data, clusters, fold_of_row, request), { label = "sampling" })
  end)
  if not finished and failure.is_external(outcome) then
    error(outcome, 0)
  end
  return finished and outcome or nil
end

---The variance of the noise in a distinct row's output, where the rows or the user tell it.
---@param problem Problem
---@return number?
function posterior.known_noise(problem)
  local rows = problem.rows
  if problem.deterministic then
    return 0
  elseif rows.noise and not rows.seed_deviations then
    return math.max(rows.noise - rows.scatter, 0)
  end
end

---With dependent inputs a path is evaluated for every input, and each time costs rows x inputs.
---@param problem Problem
---@param rows integer
---@return boolean
local function is_affordable(problem, rows)
  return not problem.dependence or rows * (#problem.rows.data.x) ^ 2 <= MOST_DEPENDENT_WORK
end

---@param found Posterior
---@param data Training
---@return Candidate
---@return Model mean
local function as_candidate(found, data)
  local mean = model.new {
    kind = "posterior",
    title = "Bayesian Gaussian process",
    inputs = data.inputs,
    output = data.name,
    rows = data.rows,
    handle = found.handle,
  }
  return { name = "posterior", options = {}, posterior = found }, mean
end

---@param problem Problem
---@param folds Folds gains the candidate's residuals
---@return Candidate? nil if the table is too large
function posterior.candidate(problem, folds)
  local options = { noise = posterior.known_noise(problem), seed = folds.seed, effort = 1 }
  local found = folds.data.rows <= posterior.MOST_ROWS
    and is_affordable(problem, folds.data.rows)
    and sample(folds.data, problem.rows.clusters, folds.fold_of_row, options)
  if not found then
    return nil
  end
  local candidate, mean = as_candidate(found, folds.data)
  folds:adopt(candidate, mean, found.residuals)
  return candidate
end

---@param folds Folds
---@param count integer
---@return Array positions of that many rows at random
local function some_rows(folds, count)
  return units.deal(arrays.steps(folds.data.rows, 1, 1), 1, count, folds.seed):which()
end

---A larger table of few clusters mostly repeats itself, so some of its rows give a posterior.
---@param problem Problem
---@param folds Folds gains the candidate's fit
---@return Candidate?
function posterior.of_few_clusters(problem, folds)
  if
    problem.rows.cluster_count > MOST_CLUSTERS or not is_affordable(problem, 2 * MOST_CLUSTERS)
  then
    return nil
  end
  local chosen = some_rows(folds, 2 * MOST_CLUSTERS)
  local some, clusters =
    folds.data:take(chosen), units.number { problem.rows.clusters:take(chosen) }
  local found = sample(some, clusters, clusters, { seed = folds.seed, effort = 1 })
  if not found then
    return nil
  end
  local candidate, mean = as_candidate(found, some)
  folds.fits[candidate] = { [cross_validation.WHOLE] = mean }
  return candidate
end

---For a larger table: the link that a short chain finds on some rows, the extreme ones among them.
---@param folds Folds
---@return Link?
function posterior.link_of_some_rows(folds)
  local data = folds.data
  local some = data:take(some_rows(folds, LINK_ROWS):concat {
    data.y:eq(data.y:min()):which()[1],
    data.y:eq(data.y:max()):which()[1],
  })
  local own = arrays.steps(some.rows, 1, 1)
  local found = sample(some, own, own, { seed = folds.seed, effort = LINK_EFFORT })
  return found and found.link
end

return posterior
