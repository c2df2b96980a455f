-- What columns' names say, by common usage and by the conventions of well-known tools.
local bookkeeping = require "sobolab.data.table.bookkeeping"
local lists = require "sobolab.base.lists"

local names = {}

---@param list string words between spaces
---@return fun(name: string): boolean test whether a name's letters and digits spell one of them
local function one_of(list)
  local words = {}
  for word in list:gmatch("%S+") do
    words[word] = true
  end
  return function(name)
    return words[name:lower():gsub("[^%w]", "")] == true
  end
end

names.is_time = one_of [[time t step steps timestep tstep tick ticks times year month week day hour
  date timestamp epoch generation iteration iter cycle frame simtime]]
names.is_run = one_of [[run runid runno runnumber runnr id sim simid simulation simulationid trial
  trialid case caseid sample sampleid member experiment experimentid realization realisation job]]
names.is_point = one_of "scenario scenarioid policy policyid design designid point config"
names.is_status = one_of "state status runstatus exitstatus outcome"
names.is_order = one_of "runorder stdorder standardorder"
names.is_parameter = one_of [[parameter param parametername paramname factor swept sweep sweptparam
  sweptparameter sweepparam sweepparameter varied variedparam variedparameter]]
names.is_value = one_of [[value val parametervalue paramvalue factorvalue sweptvalue sweepvalue
  level setting multiplier]]
names.is_base = one_of "base baseline basecase nominal default reference"
names.means_failure = one_of "fail failed failure error crashed timeout aborted pruned diverged"

local is_replicate = one_of [[rep reps repeat repetition replicate replication replica randomstate
  rng rngstream]]

---@param name string
---@return boolean
function names.is_seed(name)
  local lower = name:lower()
  local ends_in_seed = lower:find("%f[%a]seed%]?$") or lower:find("^r%a*seed$")
  return is_replicate(name) or ends_in_seed ~= nil
end

-- Optuna and scikit-learn; Design Explorer; ResStock and ComStock; Ray Tune.
local INPUT_PREFIXES = { "^params?_.", "^in[:.].", "^config/." }
-- Those tools' outputs, and Dakota's.
local OUTPUT_PREFIXES =
  { "^values?$", "^values_.", "^out[:.].", "^obj_fn", "^nln_%l+_con", "^least_sq_term" }
local NEITHER_PREFIXES = { "^user_attrs_", "^system_attrs_", "^datetime_", "^duration$" }

---@param name string
---@param patterns string[]
---@return boolean
local function matches(name, patterns)
  for _, pattern in ipairs(patterns) do
    if name:lower():find(pattern) then
      return true
    end
  end
  return false
end

---NetLogo writes [step] between the inputs and the outputs, and the EMA Workbench writes scenario,
---policy and model there.
---@param all string[]
---@return integer? first
---@return integer? last
local function divider(all)
  local step, scenario = lists.find(all, "[step]"), lists.find(all, "scenario")
  if step then
    return step, step
  elseif scenario and scenario > 1 and all[scenario + 1] == "policy" then
    return scenario, all[scenario + 2] == "model" and scenario + 2 or scenario + 1
  end
end

---The roles that a tool's convention gives, if the table follows one.
---@param all string[] the table's columns
---@return table<string, "input"|"output"|"neither">
function names.by_convention(all)
  local roles, first, last = {}, divider(all)
  local marked = lists.filter(all, function(name)
    return matches(name, INPUT_PREFIXES)
  end)
  for position, name in ipairs(all) do
    if first and last and last < #all then
      roles[name] = position < first and "input" or position > last and "output" or "neither"
    elseif #marked > 1 and matches(name, INPUT_PREFIXES) then
      roles[name] = "input"
    elseif #marked > 1 and matches(name, NEITHER_PREFIXES) then
      roles[name] = "neither"
    elseif matches(name, OUTPUT_PREFIXES) and (#marked > 1 or name:lower() ~= "value") then
      roles[name] = "output"
    end
  end
  return roles
end

---Whether a name is an output's, and is not a y that stands beside an x as a coordinate may.
---@param name string
---@param others table<string, any> by name
---@return boolean
function names.is_surely_output(name, others)
  local is_coordinate = name:lower() == "y" and (others.x or others.X) ~= nil
  return bookkeeping.sounds_like_output(name) and not is_coordinate
end

---Whether two names are of one family, as x1 and x2 are, or a and b.
---@param name string
---@param other string
---@return boolean
function names.are_alike(name, other)
  return bookkeeping.are_siblings(name, other) or #name == 1 and #other == 1
end

---Whether a name is built on another, as dlift01 and max_lift are on lift, and dy1 on y.
---@param name string
---@param stem string
---@return boolean
function names.is_built_on(name, stem)
  local own, theirs = name:lower(), stem:lower()
  return #theirs >= 3 and own:find(theirs, 1, true) ~= nil or own:match("^d_?(.-)[_%d]*$") == theirs
end

return names
