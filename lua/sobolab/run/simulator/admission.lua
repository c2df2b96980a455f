-- Whether the runs in a folder may be built on, must be set aside, or are somebody else's work.
local failure = require "sobolab.base.failure"
local keeper = require "sobolab.bind.keeper"
local layout = require "sobolab.run.simulator.layout"
local ledgers = require "sobolab.run.simulator.ledger"
local lists = require "sobolab.base.lists"
local record = require "sobolab.run.record"
local text = require "sobolab.base.text"

local admission = {}

---What decides a run's outputs, but for the program's files, which have versions.
---@param program Program
---@param design table a Design, or empty
---@return string
local function identity(program, design)
  local templates = {}
  for position, template in ipairs(program.templates) do
    templates[position] = record.digest(template.name .. "\0" .. template.content)
  end
  local outputs = { program.read or "", table.unpack(program.outputs or {}) }
  local parts = {
    "command=" .. record.digest(table.concat(program.words, "\0")),
    "templates=" .. record.digest(templates),
    "outputs=" .. record.digest(table.concat(outputs, "\0")),
    "inputs=" .. record.digest(require("sobolab.models.saved.inputs").export(program.inputs)),
    "design=" .. record.digest { design.kind or "", design.second or false, design.levels or 0 },
    "seed=" .. (design.seed or ""),
    design.replicates and "replicates=" .. design.replicates,
  }
  return table.concat(parts, " ")
end

---@param ledger Ledger
---@param about string
---@param recorded string
---@return string
local function explain(ledger, about, recorded)
  local differing = {}
  for part, name in (about .. " " .. recorded):gmatch("((%a+)=%S*)") do
    local is_shared = (" " .. recorded .. " "):find(" " .. part .. " ", 1, true)
      and (" " .. about .. " "):find(" " .. part .. " ", 1, true)
    if not (is_shared or lists.find(differing, name)) then
      table.insert(differing, name)
    end
  end
  local advice = "choose another name, or set them aside with " .. ledger.options.spell "restart"
  return ("runs that differ in their %s; %s"):format(text.join(differing), advice)
end

---While a command or a program is being got right, its failures must not block the next attempt.
---@param ledger Ledger
---@param about string
---@return boolean
local function should_restart(ledger, about)
  local versions, options = ledger.versions, ledger.options
  local is_other_work = ledger.record.about ~= about
  if ledger.names then
    return options.if_changed == "restart" and (is_other_work or versions:changed()[1] ~= nil)
  end
  local is_mended = not options.retry and (versions.latest or versions.id) ~= versions.id
  local may_be_queued = keeper.real_path(layout.slurm_folder(ledger.folder)) ~= nil
  return (is_other_work or is_mended) and (options.if_changed == "restart" or not may_be_queued)
end

---@param ledger Ledger
---@param program Program
---@param about string
local function admit(ledger, program, about)
  local function load()
    ledger:load(program, about, function(recorded)
      return explain(ledger, ledger.record.about or about, recorded)
    end)
  end
  local alone, answer = ledger:enter(), ledger.options.if_changed
  load()
  local restart = should_restart(ledger, about)
  if restart and alone then
    ledger.record:close()
    ledger.earlier = layout.set_aside(ledger.folder)
    load()
  elseif restart and answer == "restart" then
    failure.raise("%s is in use; stop the other runs before starting anew", ledger.folder)
  elseif ledger.record.about ~= about then
    local why = explain(ledger, about, ledger.record.about)
    failure.raise("%s is the record of %s", ledger.record.name, why)
  end
  ledger:share()
  ledger.versions.lenient = answer == "keep"
  if answer == "keep" or ledger.options.retry and ledger:count_failures() > 0 then
    ledger.versions:declare()
    ledger.versions:keep()
    ledger:refresh()
  end
  ledger:refuse_mixture()
  ledger.versions:declare()
  ledger:refresh()
end

---Opens or makes the folder. One that holds the results of other work is refused.
---@param folder string
---@param program Program
---@param design? Design
---@param options LedgerOptions
---@return Ledger
function admission.open(folder, program, design, options)
  local about = identity(program, design or {})
  local ledger = ledgers.new(folder, options)
  local admitted, caught = pcall(admit, ledger, program, about)
  if not admitted then
    ledger:__close() -- or its locks would last until the next collection
    error(caught, 0)
  end
  return ledger
end

return admission
