-- A full-screen program: a header, panels, a footer of keys, and work that runs behind them.
--
--   local screen = app.new { state = s, header = ..., panels = {...}, keys = {...} }
--   screen:start(function() ... screen:changed() ... end)
--   screen:run()
--
-- Work runs as tasks, which give way inside every job, so keys are answered at once. With nothing
-- to do, the loop sleeps in one poll.
local bind = require "sobolab.bind.screen"
local cells = require "sobolab.figure.cells"
local dialogs = require "sobolab.ui.screen.dialogs"
local failure = require "sobolab.base.failure"
local help = require "sobolab.ui.screen.help"
local job = require "sobolab.base.job"
local keys = require "sobolab.ui.screen.keys"
local lists = require "sobolab.base.lists"
local pane = require "sobolab.ui.screen.pane"
local panels = require "sobolab.ui.screen.panels"
local rounds = require "sobolab.ui.screen.rounds"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local app = {}

---@class AppOptions
---@field state any passed to every function here
---@field header fun(state: any, width: integer, app: App): Spans, Spans? the top row's two ends
---@field panels Panel[]
---@field keys? Binding[]
---@field arrange? fun(count: integer, width: integer, height: integer): Box[] see panels.grid
---@field place? fun(app: App, width: integer, height: integer): table<integer, Box> in place of
---`arrange` and its pages: the box of each panel that shows
---@field banner? fun(state: any, width: integer, height: integer): Spans[] lines above the footer
---@field before_layout? fun(app: App) may change the panels, as the state requires
---@field on_key? fun(app: App) after every key or click has had its effect
---@field on_error? fun(app: App, failure: table) when started work fails; by default `run` raises

---@class App
---@field state any
---@field width integer
---@field height integer
---@field enlarged? integer the panel that fills the screen
---@field focus? integer the panel whose keys work, in an app that has such a thing
local App = {}
App.__index = App

local LEAST_WIDTH, LEAST_HEIGHT = 40, 12
local FRAME = 1 / 30 -- seconds between frames that no key asked for
local PROGRESS = 0.25 -- seconds between looks at a long job
local MOST_PRINTED = 1000 -- lines

---Whether there is a terminal to draw on.
---@return boolean
function app.available()
  return text.terminal_width(1) ~= nil and bind.is_possible()
end

---@param options AppOptions
---@return App
function app.new(options)
  local self = setmetatable({ options = options, state = options.state, version = 0 }, App)
  self.work, self.buttons, self.printed, self.glyphs = {}, {}, {}, style.glyphs()
  self:set_keys(options.keys or {})
  self:set_panels(options.panels)
  return self
end

---Replaces the app's own keys.
---@param bindings Binding[]
function App:set_keys(bindings)
  self.bindings = keys.with_standard(bindings)
end

local function close_panels(self)
  for _, slot in ipairs(self.slots or {}) do
    local _ <close> = slot.task
  end
end

---Replaces the panels.
---@param list Panel[]
function App:set_panels(list)
  close_panels(self)
  self.slots, self.page, self.enlarged, self.stale = {}, 0, nil, true
  for position, panel in ipairs(list) do
    self.slots[position] = { panel = panel }
  end
end

---Says that the state has changed, so that the panels follow. Every key does so.
function App:changed()
  self.version, self.stale = self.version + 1, true
end

---Abandons what the panels are computing, after a change that makes it useless.
function App:restart_panels()
  close_panels(self)
  for _, slot in ipairs(self.slots) do
    slot.task, slot.version, slot.problem = nil, nil, nil
  end
end

---Runs `work` behind the screen, in place of any earlier work of that name.
---@param work? function nil only stops the earlier work
---@param name? string
function App:start(work, name)
  local _ <close> = self.work[name or "main"]
  self.work[name or "main"] = work and job.task(work)
end

---Shows a message in place of the footer, until the next key.
---@param message? string
---@param pen? string
function App:say(message, pen)
  self.message, self.stale = message and { { message, pen or "good" } }, true
end

---Asks for a line of text; see dialogs.editor.
---@param options table
function App:ask(options)
  self.dialog = dialogs.editor(options)
end

---Asks for one of some choices; see dialogs.picker.
---@param options table
function App:pick(options)
  self.dialog = dialogs.picker(options)
end

---Shows a message over the panels, until the next key.
---@param title string
---@param message string
function App:alert(title, message)
  self.dialog, self.stale = dialogs.alert(title, message), true
end

local function bindings_in_force(self)
  return lists.concat(self.focus and self.slots[self.focus].panel.keys, self.bindings)
end

function App:show_help()
  local shown = self.focus and { self.slots[self.focus].panel } or self:visible()
  self.dialog = help(keys.help(bindings_in_force(self), self), panels.topics(shown, self.state))
end

---Shows text over the panels, to scroll through.
---@param title string
---@param topics Topic[]
function App:show_text(title, topics)
  self.dialog = help({}, topics, title)
end

---How far the main work has got with its present job, once that has lasted a moment.
---@return string?
function App:progress()
  local stage = self.work.main and self.work.main.stages[1]
  local seconds = stage and job.now() - stage.started
  if stage and seconds > 2 * PROGRESS then
    local percent = stage.fraction > 0 and ("%.0f%%"):format(100 * math.min(stage.fraction, 1))
    return stage.label:match("%S*") .. " " .. (percent or text.duration(seconds))
  end
end

---Ends `run`.
function App:quit()
  self.over = true
end

---Gives the terminal back while `errand` runs, and then goes on. Work waits meanwhile.
---@param errand fun()
function App:step_out(errand)
  self.errand, self.over = errand, true
end

---@param position? integer of the panel that should fill the screen; nil for none
function App:enlarge(position)
  if not position or self.slots[position] then
    self.enlarged = position
  end
end

---@param step integer 1 or -1
function App:turn_page(step)
  if self.enlarged then
    self.enlarged = (self.enlarged - 1 + step) % #self.slots + 1
  else
    self.page = self.page + step
  end
end

function App:next_glyphs()
  local following = { braille = "block", block = "ascii", ascii = "braille" }
  self.glyphs = text.unicode and following[self.glyphs] or "ascii"
end

local function boxes_of_page(self, width, height)
  local count = #self.slots
  local arrange = self.enlarged and panels.grid or self.options.arrange or panels.grid
  local fitting = self.enlarged and 1 or math.max(#arrange(count, width, height), 1)
  self.pages = self.enlarged and 1 or math.max(math.ceil(count / fitting), 1)
  self.page = self.enlarged and self.page or self.page % self.pages
  local before = self.enlarged and self.enlarged - 1 or self.page * fitting
  local boxes = arrange(math.min(fitting, count - before), width, height)
  return table.move(boxes, 1, #boxes, before + 1, {})
end

-- Gives each slot that shows its box, and the others none.
local function place_panels(self)
  if self.options.before_layout then
    self.options.before_layout(self)
  end
  local banner = self.options.banner
  local fits = self.width >= LEAST_WIDTH and self.height >= LEAST_HEIGHT
  self.banner = banner and fits and banner(self.state, self.width - 2, self.height) or {}
  local place = not self.enlarged and self.options.place or boxes_of_page
  local boxes = place(self, self.width, self.height - 2 - #self.banner)
  for position, slot in ipairs(self.slots) do
    slot.box = fits and boxes[position]
  end
end

---The panels on the screen now.
---@return Panel[]
function App:visible()
  local shown = {}
  for _, slot in ipairs(self.slots) do
    shown[#shown + 1] = slot.box and slot.panel or nil
  end
  return shown
end

local function draw_all(self, whole)
  local left, right = self.options.header(self.state, whole.width, self)
  local taken = math.min(pane.measure(right or ""), whole.width - 10)
  whole:part(1, 0, whole.width - taken - 4, 1):write(0, 0, left)
  whole:write(whole.width - taken - 1, 0, right or "")
  for position, slot in ipairs(self.slots) do
    local box = slot.box
    if box then
      local outer = whole:part(box.x, box.y + 1, box.width, box.height)
      local number = #self.slots > 1 and position <= 9 and position or nil
      panels.draw(slot, outer, self.state, number, position == self.focus and "accent" or nil)
    end
  end
  for position, line in ipairs(self.banner) do
    whole:write(1, whole.height - 2 - #self.banner + position, line)
  end
  local footer = whole:part(0, whole.height - 1, whole.width, 1)
  local in_its_place = self.dialog and self.dialog.footer or self.message
  if in_its_place then
    footer:write(1, 0, in_its_place)
  else
    self.buttons = keys.draw_footer(footer, bindings_in_force(self), self)
  end
  if self.dialog then
    self.dialog.draw(whole)
  end
end

local function draw(self)
  local colored = style.colored()
  local surface = cells.new(self.width, self.height, self.glyphs, colored)
  local whole = pane.new(surface, { x = 0, y = 0, width = self.width, height = self.height })
  self.buttons = {}
  if self.width < LEAST_WIDTH or self.height < LEAST_HEIGHT then
    local sizes = { self.width, self.height, LEAST_WIDTH, LEAST_HEIGHT }
    whole:notice(("Too small: %dx%d, and %dx%d is needed"):format(table.unpack(sizes)), "warning")
  else
    draw_all(self, whole)
  end
  bind.show(surface.canvas, colored, self.afresh)
  self.stale, self.afresh = false, false
end

local function click(self, x, y)
  for position, slot in ipairs(self.slots) do
    if slot.box and slot.outer and slot.outer:holds(x, y) then
      local inside, own = slot.inside, slot.panel.click
      local takes_focus = self.focus and self.focus ~= position
      self.focus = self.focus and position
      local is_used = own and inside:holds(x, y) and own(self, x - inside.x, y - inside.y)
      if not (is_used or takes_focus) then
        self:enlarge(not self.enlarged and position or nil)
      end
    end
  end
  for _, button in ipairs(self.buttons) do
    if button.area:holds(x, y) then
      return button.key
    end
  end
end

local function press(self, key, x, y)
  local dialog = self.dialog
  if dialog then
    if dialog.press(key, x, y) and self.dialog == dialog then
      self.dialog = nil
    end
    if not dialog.passes_keys then
      return
    end
  end
  key = key == "click" and click(self, x, y) or key
  local binding, which = keys.find(bindings_in_force(self), key)
  local refusal = binding and binding.refusal and binding.refusal(self)
  if refusal then
    self:say(refusal ~= "" and refusal or nil, "bad")
  elseif binding then
    binding.action(self, which)
  end
end

local function read_keys(self)
  local pressed = false
  while not self.over do
    local key, x, y = bind.read()
    if not key then
      break
    end
    pressed, self.message = true, nil
    local done, caught = failure.try(press, self, key, x, y)
    if not done then
      self.dialog = nil
      self:say(caught.message, "bad")
    end
    if self.options.on_key then
      self.options.on_key(self)
    end
    self:changed()
    place_panels(self)
  end
  return pressed
end

local function finish_work(self, name, task)
  self.work[name] = nil
  self:changed()
  if task.failure and not self.options.on_error then
    error(task.failure)
  elseif task.failure then
    self.options.on_error(self, task.failure)
  end
end

local function advance_work(self, round)
  local tasks = {}
  for _, task in pairs(self.work) do
    tasks[#tasks + 1] = task
  end
  round:resume(tasks)
  for name, task in pairs(self.work) do
    if task.done then
      return finish_work(self, name, task)
    end
  end
end

-- A panel's content is started only for a frame that is due, so fast work is not held up by it. The
-- answer to a key waits only for what is new, and not for content that has proved slow.
local function advance_panels(self, round, due, urgent)
  local tasks = {}
  for _, slot in ipairs(self.slots) do
    if slot.box and due then
      panels.refresh(slot, self.state, self.version)
    end
    tasks[#tasks + 1] = slot.task and not (urgent and slot.task.resumed) and slot.task or nil
  end
  round:resume(tasks)
  for _, slot in ipairs(self.slots) do
    if slot.task and slot.task.done then
      panels.collect(slot)
      self.stale = true
    end
  end
end

local function loop(self, descriptor)
  local next_frame = 0
  while not self.over do
    job.raise_interrupt()
    local width, height, disturbed = bind.attend()
    self.width, self.height, self.afresh = width, height, self.afresh or disturbed
    place_panels(self)
    local urgent = read_keys(self) or self.afresh
    local round, started = rounds.new(descriptor), job.now()
    local due = urgent or self.stale and started >= next_frame
    advance_panels(self, round, due, urgent)
    if due and not self.over then
      draw(self)
      next_frame = job.now() + math.max(FRAME, 3 * (job.now() - started))
    end
    advance_work(self, round)
    local progress = self:progress()
    self.stale, self.last_progress = self.stale or progress ~= self.last_progress, progress
    local idle = self.work.main and self.work.main.stages[1] and PROGRESS or math.huge
    round:wait((self.over or urgent) and 0 or self.stale and next_frame - job.now() or idle)
  end
end

-- What a user's function prints would garble the screen, so it waits until the screen is closed.
local function hold_printing(self)
  local former = print
  rawset(_G, "print", function(...)
    local words = table.pack(...)
    for position = 1, words.n do
      words[position] = tostring(words[position])
    end
    table.insert(self.printed, table.concat(words, "\t"))
    if #self.printed > MOST_PRINTED then
      table.remove(self.printed, 1)
    end
  end)
  return function()
    rawset(_G, "print", former)
    for _, line in ipairs(self.printed) do
      former(line)
    end
  end
end

local function hold_terminal(self)
  local descriptor = bind.open()
  local release_printing = hold_printing(self)
  local _ <close> = setmetatable({}, {
    __close = function()
      bind.close()
      release_printing()
    end,
  })
  self.over, self.afresh, self.errand, self.printed = false, true, nil, {}
  loop(self, descriptor)
end

---Takes the terminal until `quit`, an interrupt or an error, and then gives it back.
function App:run()
  local _ <close> = setmetatable({}, {
    __close = function()
      close_panels(self)
      for name in pairs(self.work) do
        self:start(nil, name)
      end
    end,
  })
  hold_terminal(self)
  while self.errand do
    self.errand()
    hold_terminal(self)
  end
end

return app
