-- Declared inputs from a file: a SALib parameter file, or Lua that returns inputs{...}.
local bind = require "sobolab.bind.reader"
local check = require "sobolab.base.check"
local dist = require("sobolab.data.families").continuous
local environment = require "sobolab.base.environment"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local sources = require "sobolab.data.table.source"

local inputs_file = {}

local MOST_MEGABYTES = 16

---@param low number
---@param high number
---@param peak number as a fraction of the way from low to high
---@return Distribution
local function triangular(low, high, peak)
  peak = check.number(0, 1)(peak, "the peak of triang, as a fraction of its range,")
  return dist.triangular(low, math.min(low + peak * (high - low), high), high)
end

---What the numbers mean, by how many there are. They are the `bounds` of SALib's problems.
---@type table<string, {takes: string, [integer]: fun(...: number): Distribution}>
local FAMILIES = {
  unif = { takes = "low and high", [2] = dist.uniform },
  logunif = { takes = "low and high", [2] = dist.loguniform },
  norm = { takes = "mean and sd", [2] = dist.normal },
  lognorm = { takes = "the mean and sd of ln x", [2] = dist.lognormal },
  weibull = { takes = "shape and scale", [2] = dist.weibull },
  triang = {
    takes = "low, high and the peak as a fraction",
    [2] = function(high, peak)
      return triangular(0, high, peak)
    end,
    [3] = triangular,
  },
  truncnorm = {
    takes = "low, high, mean and sd",
    [4] = function(low, high, mean, sd)
      return dist.normal(mean, sd):truncate(low, high)
    end,
  },
}
local FAMILY_NAMES = { "unif", "logunif", "norm", "lognorm", "weibull", "triang", "truncnorm" }
local LONG_NAMES = {
  uniform = "unif",
  loguniform = "logunif",
  normal = "norm",
  lognormal = "lognorm",
  triangular = "triang",
}

local function from_lua(path)
  local globals = setmetatable({}, {
    __index = function(_, key)
      return environment.public[key] or _G[key]
    end,
  })
  local chunk, problem =
    load(files.read(path, MOST_MEGABYTES):gsub("^\u{feff}", ""), "@" .. path, "t", globals)
  return inputs.check((chunk or failure.raise("%s", problem))(), ("what %s returns"):format(path))
end

local function number(cell)
  return cell and (bind.number(cell, ".") or bind.number(cell, ","))
end

-- The separator is the first that gives a name and two numbers on the most lines.
local function records_of(source)
  local best, most = {}, -1
  for _, separator in ipairs { "\t", ";", ",", " " } do
    local records, good, line = {}, 0, 1
    repeat
      local more = bind.sample(source, separator, line)
      for _, record in ipairs(more) do
        local is_entry = record.kinds:find("[^e]")
          and not record.raw:find("^%s*#")
          and not record.raw:find("^sep=")
        records[#records + 1] = is_entry and record or nil
        good = good + (is_entry and number(record[2]) and number(record[3]) and 1 or 0)
      end
      line = more[1] and more[#more].last_line + 1
      job.checkpoint()
    until not line or #records > bind.most_columns
    if good > most then
      best, most = records, good
    end
  end
  return best
end

---@param word string
---@return string
local function family_named(word)
  return LONG_NAMES[word:lower()] or word:lower()
end

---@param word string one of SALib's names
---@param numbers number[]
---@return Distribution
function inputs_file.distribution(word, numbers)
  local name = check.choice(FAMILY_NAMES)(family_named(word), "the distribution")
  local make = FAMILIES[name][#numbers]
    or failure.raise("%s takes %s, not %d numbers", name, FAMILIES[name].takes, #numbers)
  return make(table.unpack(numbers))
end

---@param record Cells
local function refuse(record)
  local spaced = record.raw:match('^%s*([^%s,;"]+ +[^-+.%d%s,;][^,;\t]-)%s+[-+.]*%d')
  if spaced then
    failure.raise("the name %s has a space; put it in double quotes", check.show(spaced))
  end
  failure.raise("expected `name a b [group] [distribution]`, not %s", check.show(record.raw))
end

local function entry(record, source)
  local cells, last_filled = {}, 0
  for position, cell in ipairs(record) do
    if cell:find("^#") then
      break
    end
    cells[position] = cell ~= "" and cell or nil
    last_filled = cells[position] and position or last_filled
  end
  if not utf8.len(record.raw) then
    failure.raise("%s", source.not_utf8)
  end
  -- Past four cells, the last two are the group, which may be a number, and the distribution.
  local group_at, numbers = math.max(last_filled - 1, 4), {}
  for position = 2, group_at - 1 do
    numbers[position - 1] = number(cells[position]) or refuse(record)
  end
  local group, family = cells[group_at], cells[group_at + 1]
  if not cells[1] or number(family) then
    refuse(record)
  elseif not family and FAMILIES[family_named(group or "")] then
    failure.raise("%s stands where the group belongs; write NA before it", group)
  end
  local with_group = number(group) and (FAMILIES[family_named(family or "")] or {})[#numbers + 1]
  if with_group and pcall(with_group, table.unpack(lists.concat(numbers, { number(group) }))) then
    failure.raise("%s stands where the group belongs; write NA after it, or name the group", group)
  end
  local law = inputs_file.distribution(family or "unif", numbers)
  return cells[1], law, group ~= "NA" and group or nil
end

local function from_parameters(path)
  local source <close> = sources.open(path, path, {})
  local records, names, dists, labels = records_of(source), {}, {}, {}
  if #records > 1 and records[1][2] and not records[1].kinds:find("[npca]") then
    table.remove(records, 1) -- a header
  end
  if not records[1] or #records > bind.most_columns then
    failure.raise("%s must declare from 1 to %d inputs", path, bind.most_columns)
  end
  for position, record in ipairs(records) do
    local valid, name, law, group = pcall(entry, record, source)
    if not valid then
      job.raise_interrupt()
      failure.raise("%s, line %d: %s", path, record.line, tostring(name))
    end
    names[position], dists[position], labels[position] = name, law, group
  end
  return inputs.new(names, dists, { labels = labels })
end

---Only a file whose name ends in .lua is run as code.
---@param path string
---@return Inputs
function inputs_file.read(path)
  return (files.path(path, "the path"):lower():find("%.lua$") and from_lua or from_parameters)(path)
end

return inputs_file
