-- The keys of the menu and of a step. An action only changes the place; the player follows it.
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local knobs = require "sobolab.ui.knob"
local lesson = require "sobolab.ui.lesson"
local prediction = require "sobolab.ui.lesson.prediction"
local system = require "sobolab.bind.system"

local keys = {}

local function binding(names, fields)
  for name in names:gmatch("%S+") do
    fields[#fields + 1] = name
  end
  return fields
end

local function knob_of(place)
  return place:knob() or failure.raise("this step has nothing to change")
end

local function pick_step(screen)
  local place, choices = screen.state, {}
  for number, each in ipairs(place.course) do
    for position, step in ipairs(each) do
      local name = ("%d.%d %s"):format(number, position, step.title)
      choices[#choices + 1] = { number, position, name = name, about = each.name }
    end
  end
  screen:pick {
    title = "Go to",
    choices = choices,
    current = ("%d.%d %s"):format(place.lesson_number, place.step_number, place:step().title),
    accept = function(choice)
      place:go(choice[1], choice[2])
    end,
  }
end

local function type_value(screen)
  local knob = knob_of(screen.state)
  screen:ask {
    title = knob.name,
    hint = ("It is now %s."):format(knob.value),
    accept = function(typed)
      knobs.set(knob, typed)
    end,
  }
end

local function save(screen)
  local place, copy = screen.state, 1
  local base = ("%s-%d"):format(place:lesson().name, place.step_number)
  local stem, figure = base, place.settled and place.shown.figure
  while system.glob(stem:gsub("[][*?\\]", "\\%0") .. ".*")[1] do
    copy = copy + 1
    stem = ("%s-%d"):format(base, copy)
  end
  files.write(stem .. ".lua", lesson.script(place:step()) .. "\n")
  if figure then
    figure:save(stem .. ".svg")
  end
  screen:say(("Saved %s.lua%s"):format(stem, figure and (" and %s.svg"):format(stem) or ""))
end

local function reload(screen)
  local place = screen.state
  place.course[place.lesson_number] = lesson.load(place:lesson().path)
  place:go(place.lesson_number, math.min(place.step_number, #place:lesson()))
  screen:say("Read the lesson afresh")
end

local function show_alone(part)
  return function(screen)
    screen.state.alone = screen.state.alone ~= part and part or nil
  end
end

local go_to = binding("g /", { help = "go to any step of any lesson", action = pick_step })

local go_to_step = binding("1 2 3 4 5 6 7 8 9", {
  shown = "1-9",
  help = "go to that step",
  action = function(screen, which)
    screen.state:go(screen.state.lesson_number, which)
  end,
})

---@type Binding[]
keys.menu = {
  binding("up down k j wheel-up wheel-down", {
    shown = "↑ ↓",
    short = "↑↓",
    footer = "choose",
    help = "choose a lesson",
    action = function(screen, which)
      screen.state:go(screen.state.lesson_number + (which % 2 == 1 and -1 or 1), 1)
      screen.state.in_menu = true
    end,
  }),
  binding("enter space right pgdn", {
    shown = "enter →",
    footer = "start",
    help = "start it",
    action = function(screen)
      screen.state.in_menu = false
    end,
  }),
  binding("left pgup", {
    shown = "←",
    help = "back to the end of the lesson before",
    action = function(screen)
      screen.state:go(screen.state.lesson_number, 1)
      screen.state:advance(-1)
    end,
  }),
  binding("1 2 3 4 5 6 7 8 9 0", {
    shown = "1-9 0",
    help = "start that lesson; 0 is the tenth",
    action = function(screen, which)
      screen.state:go(which, 1)
    end,
  }),
  go_to,
}

---@type Binding[]
keys.prediction = {
  binding("up down k j wheel-up wheel-down", {
    shown = "↑ ↓",
    short = "↑↓",
    footer = "choose",
    help = "choose an answer",
    action = function(screen, which)
      local asked = screen.state:asked()
      asked.cursor = clamp(asked.cursor + (which % 2 == 1 and -1 or 1), 1, #asked.choices)
    end,
  }),
  binding("enter " .. table.concat(prediction.LETTERS, " "), {
    shown = "enter a-e",
    footer = "predict",
    help = "predict that, and see",
    action = function(screen, which)
      local asked = screen.state:asked()
      local guess = which == 1 and asked.cursor or which - 1
      asked.guess = asked.choices[guess] and guess or nil
    end,
  }),
  binding("right space pgdn", {
    shown = "→",
    footer = "just show",
    help = "see, without predicting; also space and PgDn",
    action = function(screen)
      screen.state:asked().guess = false
    end,
  }),
  binding("left backspace pgup", {
    shown = "←",
    footer = "back",
    help = "the step before",
    action = function(screen)
      screen.state:advance(-1)
    end,
  }),
  binding("m esc", {
    help = "the menu of lessons",
    footer = "menu",
    action = function(screen)
      screen.state.in_menu = true
    end,
  }),
  go_to_step,
  go_to,
}

---@type Binding[]
keys.step = {
  binding("right left space backspace pgdn pgup enter", {
    shown = "→ ←",
    short = "←→",
    footer = "step",
    help = "the next step, and back; also space, PgDn and PgUp",
    action = function(screen, which)
      screen.state:advance(which % 2 == 1 and 1 or -1)
    end,
  }),
  binding("up down + - wheel-up wheel-down", {
    shown = "↑ ↓",
    short = "↑↓",
    help = "turn the knob",
    footer = function(screen)
      local knob = screen.state:knob()
      return knob and knob.values[2] ~= nil and knob.name or nil
    end,
    action = function(screen, which)
      screen.state:turn(which % 2 == 1 and 1 or -1)
    end,
  }),
  binding("tab", {
    help = "choose the next knob",
    footer = function(screen)
      local all = screen.state:step().knobs
      return all[2] and all[screen.state.knob_number % #all + 1].name
    end,
    action = function(screen)
      local place = screen.state
      place.knob_number = place.knob_number % math.max(#place:step().knobs, 1) + 1
    end,
  }),
  binding("=", {
    help = "type a value for the knob",
    footer = function(screen)
      local knob = screen.state:knob()
      return knob and knob.typed and knob.name or nil
    end,
    action = type_value,
  }),
  binding("c", {
    help = "the Lua code alone, and back",
    footer = function(screen)
      return screen.state.alone == "code" and "back" or "code"
    end,
    action = show_alone("code"),
  }),
  binding("m esc", {
    help = "the menu of lessons",
    footer = "menu",
    action = function(screen, which)
      local place = screen.state
      place.in_menu, place.alone = which == 1 or not place.alone, nil
    end,
  }),
  binding("a", {
    help = "animate: run through the knob's values",
    footer = function(screen)
      local knob = screen.state:knob()
      return knob and knob.values[2] ~= nil and "animate" or nil
    end,
    action = function(screen)
      local knob = knob_of(screen.state)
      screen.state.play, knob.value = true, knob.values[1]
    end,
  }),
  binding("f", {
    help = "the figure alone, and back",
    footer = function(screen)
      return screen.state.alone == "figure" and "back" or "figure"
    end,
    action = show_alone("figure"),
  }),
  binding("p", {
    help = "run the code at the prompt; Ctrl-D comes back",
    footer = "prompt",
    action = function(screen)
      screen.state.to_prompt = true
      screen:quit()
    end,
  }),
  binding("j k", {
    help = "scroll the code",
    action = function(screen, which)
      screen.state.scrolled = screen.state.scrolled + (which == 1 and 1 or -1)
    end,
  }),
  go_to_step,
  go_to,
  binding("s", { help = "save the code and the figure", footer = "save", action = save }),
  binding("r", { help = "start the lesson afresh, from its file", action = reload }),
}

return keys
