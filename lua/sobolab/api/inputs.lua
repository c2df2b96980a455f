local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local inputs = require "sobolab.data.inputs"

local checkers = { groups = check.table, correlation = check.list(check.list(check.number(-1, 1))) }

---Declares inputs: a list of {name, distribution}, each with an optional `group`. `groups` is
---another way to group them. `correlation` is the matrix of their normal scores (a Gaussian
---copula), which for normal inputs is their ordinary correlation.
---@param options {groups?: table<string, string[]>, correlation?: number[][]}
---@return Inputs
---@usage inputs{{"load", dist.normal(10, 2)}, {"width", dist.uniform(1, 2)}}
return function(options)
  local names, dists, labels, settings = {}, {}, {}, {}
  for key, value in pairs(check.table(options, "inputs: the argument")) do
    settings[key] = not (math.type(key) == "integer" and key >= 1 and key <= #options) and value
      or nil
  end
  settings = check.options(settings, checkers, "inputs")
  for position = 1, #options do
    local entry = check.options(
      options[position],
      { check.string, distribution.check, group = check.string },
      ("inputs[%d]"):format(position)
    )
    names[position] = check.string(entry[1], ("inputs: the name of input %d"):format(position))
    dists[position] = distribution.check(entry[2], "inputs: the second entry for " .. entry[1])
    labels[position] = entry.group
  end
  local declared = inputs.new(names, dists, { labels = labels, correlation = settings.correlation })
  return settings.groups and declared:grouped(settings.groups) or declared
end
