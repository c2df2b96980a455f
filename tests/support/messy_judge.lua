-- Whether an analysis of a table from messy_tables.lua is right.
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"

local judge = {}

-- What is wrong with the roles, or nil.
function judge.wrong_roles(case, x, y)
  local wanted = lists.map(case.inputs, function(input)
    return input.name
  end)
  table.sort(wanted)
  x = lists.copy(x)
  table.sort(x)
  if table.concat(x, " ") ~= table.concat(wanted, " ") then
    return ("the inputs are %s, not %s"):format(table.concat(x, " "), table.concat(wanted, " "))
  elseif y[1]:gsub("@.*", "") ~= case.output then
    return ("the output is %s, not %s"):format(y[1], case.output)
  end
end

-- Analyses the table through its file. Gives "right", "asked", "wrong" or "failed", why, and
-- the seconds that it took.
function judge.outcome(case, path)
  case.runs:save(path)
  local started = job.now()
  local finished, found = pcall(analyze, path, case.options)
  local seconds = job.now() - started
  if not finished and type(found) == "table" and found.status == 2 then
    return "asked", tostring(found)
  elseif not finished then
    return "failed", tostring(found)
  end
  local last = found.entries and found[#found] or found
  local fault = judge.wrong_roles(case, last.names, { last.output })
  for _, input in ipairs(not fault and case.inputs or {}) do
    local status = last.status[input.name]
    if status == "negligible" and (input.total or 0) > 0.05 then
      fault = ("%s is called negligible, with a total of %.2f"):format(input.name, input.total)
    elseif status == "matters" and input.inert then
      fault = input.name .. " is inert, and is said to matter"
    end
  end
  return fault and "wrong" or "right", fault, seconds
end

return judge
