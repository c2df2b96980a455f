-- sobolab learn: the lessons of scripts/lessons/, or a teacher's own.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local knobs = require "sobolab.ui.knob"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

-- A lesson or a step by its number, its name, or part of its name or title.
local function find(word, list, kind)
  local names, wanted = {}, word:lower()
  if word:find("^%d+$") then
    return list[tonumber(word)] and tonumber(word)
      or failure.usage("there is no %s %s; they run from 1 to %d", kind, word, #list)
  end
  for _, key in ipairs { "name", "title" } do
    for number, each in ipairs(list) do
      names[number] = each.name or each.title
      if (each[key] or ""):lower():find(wanted, 1, true) then
        return number
      end
    end
  end
  failure.usage("there is no %s %s%s", kind, word, check.hint(word, names))
end

local function is_path(word)
  return word == "." or word:find("/") or word:find("%.lua%f[:\0]")
end

local function choose(lesson, operands)
  local word = table.concat(operands, " ")
  local name, step = word:match("^(.+):([^:/]*)$")
  if not name then
    name, step = word:match("^(%d+)%.(%d+)$")
  end
  name, step = name or word, step ~= "" and step or nil
  local course, number
  if name:find("%.lua$") then
    course, number = { lesson.load(name) }, 1
  elseif is_path(name) then
    course = lesson.course(name)
    number = step and find(step, course, "lesson")
    return course[1] and course or failure.usage("%s holds no lessons", name), number
  else
    course = lesson.course()
    number = name ~= "" and find(name, course, "lesson") or nil
  end
  return course, number, step and find(step, course[number], "step")
end

local function set_knobs(steps, assignment)
  local name, value = assignment:match("^(.-)=(.*)$")
  local names, found = {}, false
  for _, step in ipairs(steps) do
    for _, knob in ipairs(step.knobs) do
      names[#names + 1] = knob.name
      if knob.name == name then
        local valid, caught = failure.try(knobs.set, knob, value)
        found = valid or failure.usage("%s", caught.message)
      end
    end
  end
  if not name then
    failure.usage("--set needs NAME=VALUE, not %s", assignment)
  elseif not found then
    failure.usage("there is no knob %s%s", name, check.hint(name, names))
  end
end

local function print_way_back(place, operands)
  local chosen = place:lesson()
  local name = is_path(operands[1] or "") and chosen.path or chosen.name
  if not place.in_menu then
    print(("To go on from here: sobolab learn %s:%d"):format(text.safe(name), place.step_number))
  end
end

local function run(options, operands)
  local lesson, plain = require "sobolab.ui.lesson", require "sobolab.ui.lesson.plain"
  local course, number, step = choose(lesson, operands)
  if options.set and not number or options.script and not step then
    failure.usage("name a lesson and a step, as in: sobolab learn shares:2")
  end
  for _, assignment in ipairs(options.set or {}) do
    set_knobs(step and { course[number][step] } or course[number], assignment)
  end
  local at_terminal = require("sobolab.ui.screen.app").available() and system.terminal_size(0)
  if options.script then
    print(lesson.script(course[number][step]))
  elseif at_terminal and not options.plain then
    print_way_back(require("sobolab.ui.lesson.player").run(course, number, step), operands)
  elseif number then
    plain.lesson(course[number], step)
  else
    plain.list(course)
  end
end

---@type Command
return {
  summary = "interactive lessons, five minutes each",
  operands = "[LESSON[:STEP]]",
  details = "Learn sensitivity analysis from live figures; ? lists the keys. LESSON is a\n"
    .. "number or a name such as mars, or a file of your own that ends in .lua, or a\n"
    .. "folder of those with a slash. Without one there is a menu. Off a terminal, a\n"
    .. "lesson is printed as text.",
  words = function()
    local names = {}
    for number, each in ipairs(require("sobolab.ui.lesson").course()) do
      names[number] = each.name
    end
    return names
  end,
  options = {
    { "--plain", "print the lesson as text, or list the lessons" },
    { "--script", "print the Lua of a step, to edit and run" },
    { "--set", "start a knob at this value", value = "NAME=VALUE", many = true },
  },
  run = run,
}
