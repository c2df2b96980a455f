-- A lesson is a Lua file that returns a title and a list of steps. A step's code is kept as text,
-- so that what is shown, what runs and what a student takes to the prompt are one and the same.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local knobs = require "sobolab.ui.knob"
local lists = require "sobolab.base.lists"
local prediction = require "sobolab.ui.lesson.prediction"
local pretty = require "sobolab.base.pretty"
local public = require("sobolab.base.environment").public
local system = require "sobolab.bind.system"

local lesson = {}

---@class Step
---@field title string
---@field text string[] paragraphs
---@field knobs Knob[]
---@field predict? Prediction asked before the step is shown
---@field code string
---@field path string its file
---@field line integer where in that file its code starts

---@class Lesson its list part holds its steps
---@field name string
---@field title string
---@field summary string
---@field path string

local MOST_LINES = 200

-- Lessons are not disturbed by what a student assigns at the prompt.
local standard = {}
for name, value in next, _G do
  standard[name] = value
end

-- Reading a library name gives way to the keys, so even a long loop does not hold them up.
local function environment(own)
  return setmetatable(own, {
    __index = function(_, name)
      job.checkpoint()
      return public[name] or standard[name]
    end,
  })
end

---A knob's value as Lua.
---@param value number|string|boolean
---@return string
local function literal(value)
  return type(value) == "string" and ("%q"):format(value) or tostring(value)
end

local function paragraphs(words)
  local list = {}
  for paragraph in (words .. "\n\n"):gmatch("(%S.-)\n%s*\n") do
    list[#list + 1] = paragraph:gsub("%s+", " ")
  end
  return list
end

local function unindented(code)
  code = code:gsub("\t", "  "):gsub("^%s*\n", ""):gsub("%s+$", "")
  return (("\n" .. code):gsub("\n" .. code:match("^ *"), "\n"):sub(2))
end

local STEP = {
  title = check.string,
  text = check.string,
  code = check.string,
  knobs = check.list(knobs.check),
  predict = prediction.check,
}

-- `known` has the knobs so far, by the table that gave each: steps with the same table share one.
local function checked_step(given, label, path, source, known)
  local step = check.options(check.table(given, label), STEP, label)
  local code = check.string(step.code, label .. ": code")
  local _, lines_before = source:sub(1, source:find(code, 1, true) or 0):gsub("\n", "")
  check.string(step.title, label .. ": title")
  step.text, step.knobs = paragraphs(step.text or ""), step.knobs or {}
  for position, own in ipairs(given.knobs or {}) do
    known[own] = known[own] or step.knobs[position]
    step.knobs[position] = known[own]
  end
  step.code, step.path, step.line = unindented(code), path, lines_before + 1
  return step
end

local HEADING = { title = check.string, summary = check.string }

---@param path string
---@return Lesson
function lesson.load(path)
  local source = files.read(path, 1):gsub("^\u{feff}", ""):gsub("\r\n", "\n")
  local chunk, problem = load(source, "@" .. path, "t", environment {})
  local given = (chunk or failure.raise("%s", problem))()
  if type(given) ~= "table" or given[1] == nil then
    failure.raise("%s is no lesson: it must return a table with a title and some steps", path)
  end
  local steps, heading, known = {}, {}, {}
  for key, value in pairs(given) do
    heading[key] = math.type(key) == nil and value or nil
  end
  for position, step in ipairs(given) do
    local label = ("%s: step %d"):format(path, position)
    steps[position] = checked_step(step, label, path, source, known)
  end
  heading = check.options(heading, HEADING, path)
  steps.name = path:match("[^/]*$"):gsub("%.lua$", ""):gsub("^%d+[-_](.)", "%1")
  steps.title, steps.summary, steps.path = heading.title or steps.name, heading.summary or "", path
  return steps
end

---The lessons of a folder, in the order of the numbers that start their files' names, and then of
---the names.
---@param folder? string by default, that of Sobolab's own
---@return Lesson[]
function lesson.course(folder)
  folder = (folder or system.root .. "/scripts/lessons"):gsub("/+$", ""):gsub("[][*?\\]", "\\%0")
  local paths = lists.sorted_by(system.glob(folder .. "/*.lua"), function(path)
    return tonumber(path:match("/(%d+)[^/]*$")) or math.huge
  end)
  return lists.map(paths, lesson.load)
end

---The whole script of a step: an assignment for each knob, and then its code.
---@param step Step
---@return string
function lesson.script(step)
  local lines = {}
  for position, knob in ipairs(step.knobs) do
    lines[position] = ("%s = %s"):format(knob.name, literal(knob.value))
  end
  lines[#lines + 1] = step.code
  return table.concat(lines, "\n")
end

---Runs a step's script, and gives the last figure that it printed and the lines of all else.
---@param step Step
---@return {figure?: Figure, lines: string[]}
function lesson.run(step)
  local shown = { lines = {} }
  local function capture(...)
    if figure.is((...)) then
      shown.figure = ...
    elseif #shown.lines < MOST_LINES then
      for line in (pretty.values(...) .. "\n"):gmatch("(.-)\n") do
        table.insert(shown.lines, (line:gsub("\27%[[%d;]*m", ""):gsub("\t", "  ")))
      end
    end
    return ...
  end
  -- Blank lines make an error give its line in the lesson's file.
  local script = ("\n"):rep(step.line - 1 - #step.knobs) .. lesson.script(step)
  local own = environment { print = capture, show = capture }
  local chunk, problem = load(script, "@" .. step.path:match("[^/]*$"), "t", own)
  local run = chunk or failure.raise("%s", problem)
  run()
  return shown
end

return lesson
