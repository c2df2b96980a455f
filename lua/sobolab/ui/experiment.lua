-- An experiment: one study, the claims that it bears on, and its report.
local check = require "sobolab.base.check"
local choices = require "sobolab.ui.experiment.choices"
local data_new = require "sobolab.data.table.from_columns"
local directory = require "sobolab.bind.directory"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local json = require "sobolab.base.json"
local maps = require "sobolab.base.maps"
local overwrite = require "sobolab.base.overwrite"
local settings = require "sobolab.base.settings"
local study = require "sobolab.ui.study"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local experiment = {}

local WIDEST = 100
local CLAIM_KEYS = { "claim", "measured", "verdict" }
local STYLES = { confirmed = "green", ["not confirmed"] = "red", ["not tested"] = "dim" }

---@class Experiment a study and the claims that it tests; it prints as those, with their verdicts
---@field name string
---@field title string
---@field settings table those in force
---@field runs? Table what its study returned
---@field summary? Table what was given to `report`
---@field claims {claim: string, measured: string, verdict: string}[]
local Experiment = { __name = "experiment" }
Experiment.__index = Experiment
local check_experiment = check.instance(Experiment, "made by experiment{...}")

local function make_folder(path)
  for after in (path .. "/"):gmatch("[^/]()/") do
    local made, problem = directory.make(path:sub(1, after - 1))
    if not made then
      failure.raise("cannot make the folder %s", problem)
    end
  end
end

---@param plan {name: string, title: string}
---@param chosen table the settings in force
---@param options {o?: string, format: string, quiet?: boolean}
---@return Experiment
function experiment.new(plan, chosen, options)
  local self = { name = plan.name, title = plan.title, settings = chosen, claims = {} }
  self.format = not options.quiet and options.format
  if options.o then
    make_folder(options.o)
    self.stem = options.o:gsub("/*$", "/", 1) .. plan.name
  elseif settings.shard then
    failure.usage("--shard needs -o DIR, the folder where the parts are recorded")
  end
  return setmetatable(self, Experiment)
end

---Runs the experiment's `study`, with a record in its folder if it has one. No verdict should rest
---on a part of the cases: so a failed case is an error, and with --shard the script ends here.
---@param options table those of `study`
---@return Table
---@usage experiment{name = "u"}:study{replicates = 5, run = function() return math.random() end}
function Experiment:study(options)
  check_experiment(self, "study: self")
  local all = { file = self.stem and self.stem .. ".jsonl", retry = true }
  maps.update(all, check.table(options, "study: the argument"))
  self.runs = study(all)
  if self.runs.positions.failure then
    failure.raise("%s has no verdict, since some cases failed", self.name)
  elseif settings.shard then
    local done = "%s: part %d of %d is recorded; a run without --shard gives the result\n"
    io.stderr:write(done:format(text.safe(self.name), settings.shard.part, settings.shard.parts))
    failure.stop()
  end
  return self.runs
end

---Notes a claim, whether it holds, and what was measured. Its verdict is "confirmed" or "not
---confirmed"; or "not tested" if a value is NaN, as when the settings leave out its cases.
---@param claim string
---@param holds boolean
---@param measured string a format, as for string.format
---@param ... any its values
---@usage e = experiment{name = "shares"}; r1 = fn.g():truth().orders[1]
---@usage e:claim("Main effects explain most of g", r1 > 0.5, "R1 = %.2f", r1); print(e)
function Experiment:claim(claim, holds, measured, ...)
  local claims = check_experiment(self, "claim: self").claims
  local verdict = check.boolean(holds, "claim: holds") and "confirmed" or "not confirmed"
  for _, value in ipairs { ... } do
    verdict = value ~= value and "not tested" or verdict
  end
  local fits, words = pcall(string.format, check.string(measured, "claim: measured"), ...)
  if not fits then
    failure.raise("claim: the values do not fit the format %s", check.show(measured))
  end
  claims[#claims + 1] = json.object(CLAIM_KEYS, {
    claim = check.string(claim, "claim: the claim"),
    measured = words:gsub("[-+]nan", "nan"),
    verdict = verdict,
  })
end

-- Wrapped text that hangs beside its label.
local function labelled(label, words)
  local width = math.min(text.terminal_width(1) or 80, WIDEST) - 10
  return text.pad(label, 10)
    .. table.concat(text.wrap(text.safe(words), width), "\n" .. (" "):rep(10))
end

function Experiment:__tostring()
  local blocks = {}
  for position, claim in ipairs(self.claims) do
    blocks[position] = ("%s\n%s\nVerdict   %s"):format(
      labelled("Claim", claim.claim),
      labelled("Measured", claim.measured),
      text.styled(claim.verdict, STYLES[claim.verdict], 1)
    )
  end
  return blocks[1] and table.concat(blocks, "\n\n") or text.safe(self.title) .. ": no claims"
end

---A row for each claim of these experiments.
---@param list Experiment[]
---@return Table
function experiment.claims(list)
  local names, claims, measured, verdicts = {}, {}, {}, {}
  for _, each in ipairs(list) do
    for _, claim in ipairs(each.claims) do
      local row = #names + 1
      names[row], claims[row], measured[row] = each.name, claim.claim, claim.measured
      verdicts[row] = claim.verdict
    end
  end
  return data_new {
    { "experiment", names },
    { "claim", claims },
    { "measured", measured },
    { "verdict", verdicts },
  }
end

local function rows_of(summary)
  local rows = {}
  for position, row in summary:rows() do
    rows[position] = json.object(summary.names, row)
  end
  return rows
end

---Prints finished experiments for a program. CSV holds the runs of one, or the claims of several.
---@param list Experiment[]
---@param format "csv"|"json"
function experiment.print_data(list, format)
  if format == "csv" then
    (not list[2] and list[1].runs or experiment.claims(list)):save "-"
    return
  end
  local entries = {}
  for position, each in ipairs(list) do
    entries[position] = json.object({ "name", "title", "settings", "summary", "claims" }, {
      name = each.name,
      title = each.title,
      settings = next(each.settings) and each.settings or json.object({}, {}),
      summary = each.summary and rows_of(each.summary),
      claims = each.claims,
    })
  end
  local keys = { "format", "seed", "experiments" }
  print(
    json.encode(json.object(keys, { format = 1, seed = settings.seed, experiments = entries }), 2)
  )
end

local function save(self, drawing)
  local function path(ending)
    overwrite.protect(self.stem .. ending)
    return self.stem .. ending
  end
  drawing:with({ title = self.title }):save(path ".svg")
  experiment.claims({ self }):save(path "-claims.csv")
  if self.runs then
    self.runs:save(path ".csv")
  end
  if self.summary then
    self.summary:save(path "-summary.csv")
  end
end

---Prints the figure, any table of summaries, and the claims. If the experiment has a folder, they
---go there too, with the runs: NAME.svg, NAME-summary.csv, NAME-claims.csv and NAME.csv.
---@param drawing Figure
---@param summary? Table
---@return Experiment self
---@usage experiment{name = "g", title = "The g-function"}:report(plot.bar(fn.g():truth()))
function Experiment:report(drawing, summary)
  check_experiment(self, "report: self")
  figure.check(drawing, "report: the figure")
  self.summary = summary ~= nil and tables.check(summary, "report: the summary") or nil
  if self.stem then
    save(self, drawing)
  end
  if self.format == "table" then
    print(text.styled(text.safe(self.title), "bold", 1))
    print(labelled("Settings", choices.describe(self.settings) .. " --seed " .. settings.seed))
    print(("\n%s\n%s\n%s"):format(drawing, summary and ("\n%s\n"):format(summary) or "", self))
  elseif self.format then
    experiment.print_data({ self }, self.format)
  end
  return self
end

return experiment
