-- Declared inputs from a file: a SALib parameter file, or Lua that returns inputs{...}.
local bind = require "sobolab.bind.reader"
local check = require "sobolab.base.check"
local dist = require("sobolab.data.families").continuous
local environment = require "sobolab.base.environment"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"

local inputs_file = {}

local MOST_MEGABYTES = 16

-- What SALib's two numbers mean.
local FAMILIES = {
  unif = dist.uniform,
  logunif = dist.loguniform,
  norm = dist.normal,
  lognorm = dist.lognormal,
  weibull = dist.weibull,
  triang = function(high, peak)
    return dist.triangular(0, check.number(0, 1)(peak, "the peak of triang") * high, high)
  end,
}
local FAMILY_NAMES = { "unif", "logunif", "norm", "lognorm", "weibull", "triang" }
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

local function entry(record)
  local cells = {}
  for position, cell in ipairs(record) do
    if cell:find("^#") then
      break
    end
    cells[position] = cell ~= "" and cell or nil
  end
  local name, a, b = cells[1], number(cells[2]), number(cells[3])
  if not (name and a and b) or cells[6] or not utf8.len(record.raw) then
    failure.raise(
      "expected `name a b [group] [distribution]` in UTF-8, not %s",
      check.show(record.raw)
    )
  elseif not cells[5] and FAMILIES[LONG_NAMES[cells[4] or ""] or cells[4] or ""] then
    failure.raise("%s stands where the group belongs; write NA before it", cells[4])
  end
  local family = (cells[5] or "unif"):lower()
  family = check.choice(FAMILY_NAMES)(LONG_NAMES[family] or family, "the distribution")
  return name, FAMILIES[family](a, b), cells[4] ~= "NA" and cells[4] or nil
end

local function from_parameters(path)
  local source <close> = setmetatable(job.run(bind.open(path, path)), { __close = bind.close })
  local records, names, dists, labels = records_of(source), {}, {}, {}
  if #records > 1 and records[1][2] and not records[1].kinds:find("[npca]") then
    table.remove(records, 1) -- a header
  end
  if not records[1] or #records > bind.most_columns then
    failure.raise("%s must declare from 1 to %d inputs", path, bind.most_columns)
  end
  for position, record in ipairs(records) do
    local valid, name, law, group = pcall(entry, record)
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
