-- A lesson is a Lua file that returns a title and a list of steps. A step's code is kept as text,
-- so that what is shown, what runs and what a student takes to the prompt are one and the same.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local pretty = require "sobolab.base.pretty"
local public = require("sobolab.base.environment").public
local system = require "sobolab.bind.system"

local lesson = {}

---@class Knob a variable of a step's code that a key changes
---@field name string
---@field values (number|string|boolean)[]
---@field value number|string|boolean the present one

---@class Step
---@field title string
---@field text string[] paragraphs
---@field knobs Knob[]
---@field code string
---@field path string its file
---@field line integer where in that file its code starts

---@class Lesson its list part holds its steps
---@field name string
---@field title string
---@field summary string
---@field path string

local MOST_VALUES, MOST_LINES = 1000, 200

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

local plain_value = check.that(function(value)
  return type(value) == "string"
    or type(value) == "boolean"
    or type(value) == "number" and value - value == 0
end, "a number, a string or a boolean")

local function knob_value(value, label)
  return math.type(plain_value(value, label)) and math.tointeger(value) or value
end

local KNOB = {
  check.that(function(name)
    return type(name) == "string" and name:find("^[%a_][%w_]*$") and load(name .. " = 1")
  end, "the name of a variable"),
  function(values, label)
    values = type(values) == "userdata" and values:list() or check.table(values, label)
    if #values == 0 or #values > MOST_VALUES then
      failure.raise("%s must have from 1 to %d values", label, MOST_VALUES)
    end
    return check.list(knob_value)(values, label)
  end,
  start = knob_value,
}

local function checked_knob(given, label)
  local knob = type(given) == "table" and check.options(given, KNOB, label) or {}
  if not (knob[1] and knob[2]) then
    failure.raise('%s must be a name and its values, as in knobs = {{"n", {10, 100}}}', label)
  end
  if knob.start == nil then
    knob.start = knob[2][1]
  end
  return { name = knob[1], values = knob[2], value = knob.start }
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
  knobs = check.list(checked_knob),
}

local function checked_step(given, label, path, source)
  local step = check.options(check.table(given, label), STEP, label)
  local code = check.string(step.code, label .. ": code")
  local _, lines_before = source:sub(1, source:find(code, 1, true) or 0):gsub("\n", "")
  check.string(step.title, label .. ": title")
  step.text, step.knobs = paragraphs(step.text or ""), step.knobs or {}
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
  local steps, heading = {}, {}
  for key, value in pairs(given) do
    heading[key] = math.type(key) == nil and value or nil
  end
  for position, step in ipairs(given) do
    steps[position] = checked_step(step, ("%s: step %d"):format(path, position), path, source)
  end
  heading = check.options(heading, HEADING, path)
  steps.name = path:match("[^/]*$"):gsub("%.lua$", ""):gsub("^%d+[-_](.)", "%1")
  steps.title, steps.summary, steps.path = heading.title or steps.name, heading.summary or "", path
  return steps
end

---The lessons of a folder, in the order of their files' names.
---@param folder? string by default, that of Sobolab's own
---@return Lesson[]
function lesson.course(folder)
  local course = {}
  folder = (folder or system.root .. "/scripts/lessons"):gsub("/+$", ""):gsub("[][*?\\]", "\\%0")
  for position, path in ipairs(system.glob(folder .. "/*.lua")) do
    course[position] = lesson.load(path)
  end
  return course
end

---Sets a knob from what someone typed, which need not be among its values unless they are words.
---@param knob Knob
---@param typed string
function lesson.set(knob, typed)
  local word, words = typed:match('^%s*"?(.-)"?%s*$'), {}
  for position, value in ipairs(knob.values) do
    words[position] = tostring(value)
    if words[position] == word then
      knob.value = value
      return
    end
  end
  local check_word = math.type(knob.value) and check.number() or check.choice(words)
  knob.value = knob_value(check_word(tonumber(word) or word, knob.name), knob.name)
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
