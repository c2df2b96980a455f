-- Drives the real executable in a private tmux server:
--
--   local term <close> = terminal.start { "demo", width = 100, env = { NO_COLOR = "1" } }
--   term:expect("Convergence")
--   term:keys("q")
--
-- Closing stops the program and the server, and fails the test if the program crashed or a
-- sanitizer reported.
local events = require "sobolab.bind.events"
local system = require "sobolab.bind.system"
local t = require "support.test"

local terminal = {}

local Terminal = {}
Terminal.__index = Terminal

local TIMEOUT = 60 -- seconds; only a failing test waits this long
local SANITIZER_STATUS = 97
local CRASHES =
  { [SANITIZER_STATUS] = true, [132] = true, [134] = true, [135] = true, [139] = true }

-- The pane's shell has job control, so Ctrl-Z works: it prints "[suspended]", and Enter resumes.
local PANE = [[
trap : INT
set -m
private=${0%%/pane}
cd %s || exit
stty -g >"$private/modes-before"
sh -c 'echo $$ >"$0/pid"; exec "$@"' "$private" env %s
status=$?
while [ $status = 147 ] || [ $status = 148 ]; do
  echo '[suspended]'
  read -r line
  fg >/dev/null
  status=$?
done
stty -g >"$private/modes-after"
echo $status >"$private/status"
exec sleep 600
]]

local function contents(path)
  local file <close> = io.open(path, "rb")
  return file and file:read("a") or ""
end

local function tmux(self, ...)
  local words = { "tmux -u -f /dev/null -S", t.quote(self.private .. "/socket") }
  for _, word in ipairs { ... } do
    words[#words + 1] = t.quote((tostring(word):gsub(";$", "\\;")))
  end
  local outcome = t.shell(table.concat(words, " "))
  return outcome.status == 0 and outcome.stdout or error("tmux failed: " .. outcome.stderr)
end

local function poll(test, seconds)
  local deadline, pause = events.now() + seconds, 0.01
  local found = test()
  while not found and events.now() < deadline do
    events.wait(pause)
    found, pause = test(), math.min(pause * 1.5, 0.2)
  end
  return found
end

local function environment(self, given)
  local sanitizer = ("exitcode=%d:log_path=%s/report"):format(SANITIZER_STATUS, self.private)
  local values = {
    HOME = self.folder,
    LC_ALL = "C.UTF-8",
    TERM = "screen-256color",
    ASAN_OPTIONS = "allocator_may_return_null=1:intercept_tls_get_addr=0:" .. sanitizer,
    UBSAN_OPTIONS = sanitizer,
    NO_COLOR = false,
    XDG_STATE_HOME = false,
  }
  for name, value in pairs(given or {}) do
    values[name] = value
  end
  local words = {}
  for name, value in pairs(values) do
    table.insert(
      words,
      value and #words + 1 or 1,
      t.quote(value and name .. "=" .. value or "-u" .. name)
    )
  end
  return table.concat(words, " ")
end

local started = 0

---Starts the executable with the words in the list part of `options`. It runs in `term.folder`, a
---new empty folder unless `folder` is given, which is also its home. `false` in `env` unsets.
---@param options? {width?: integer, height?: integer, env?: table, folder?: string}
---@return table term
function terminal.start(options)
  options, started = options or {}, started + 1
  local private = t.path("terminal" .. started)
  local self =
    setmetatable({ private = private, folder = options.folder or private .. "/home" }, Terminal)
  t.shell(("mkdir -p %s %s"):format(t.quote(private), t.quote(self.folder)))
  local command = environment(self, options.env) .. " " .. t.command(options)
  local script =
    t.write(("terminal%d/pane"):format(started), PANE:format(t.quote(self.folder), command))
  tmux(
    self,
    "new-session",
    "-d",
    "-x",
    options.width or 80,
    "-y",
    options.height or 24,
    "sh",
    script
  )
  return self
end

---Types text as it is; "\r" is Enter.
function Terminal:type(characters)
  tmux(self, "send-keys", "-l", "--", characters)
end

---Types a line and Enter.
function Terminal:enter(line)
  self:type(line .. "\r")
end

---Presses keys by their tmux names: "C-c", "Tab", "Up", "Escape", "q".
function Terminal:keys(...)
  tmux(self, "send-keys", "--", ...)
end

function Terminal:resize(width, height)
  tmux(self, "resize-window", "-x", width, "-y", height)
end

---The program's process id.
function Terminal:pid()
  return poll(function()
    return tonumber(contents(self.private .. "/pid"))
  end, TIMEOUT)
end

---@param name string such as "TERM"
function Terminal:signal(name)
  t.shell(("kill -%s %d"):format(name, self:pid()))
end

---What the terminal shows. `colours` keeps the escape sequences of styles; `history` includes what
---has scrolled away, with wrapped lines joined.
---@param options? {colours?: boolean, history?: boolean}
---@return string
function Terminal:screen(options)
  options = options or {}
  local flags = "-p" .. (options.colours and "e" or "") .. (options.history and "JS-" or "")
  return (tmux(self, "capture-pane", flags):gsub("%s+$", ""))
end

---One of tmux's format variables, such as "alternate_on", "cursor_flag" or "mouse_any_flag".
function Terminal:state(variable)
  return tmux(self, "display-message", "-p", "#{" .. variable .. "}"):match("[^\n]*")
end

---Waits until the screen holds `wanted`, as plain text, or until the function `wanted(screen)`
---gives a true value. The options are those of `screen`.
---@return string screen
function Terminal:expect(wanted, options)
  local screen
  local function shown()
    screen = self:screen(options)
    return type(wanted) == "string" and screen:find(wanted, 1, true)
      or type(wanted) == "function" and wanted(screen)
  end
  local found = poll(function()
    return shown() or self:status() and "ended"
  end, TIMEOUT)
  if not found or found == "ended" and not poll(shown, 3) then
    error(("the screen never showed %s:\n%s"):format(wanted, screen), 2)
  end
  -- A capture can fall in the middle of a frame, so a later one that also matches is preferred.
  local matched = screen
  os.execute("sleep 0.02")
  return shown() and screen or matched
end

---Waits until the screen no longer holds `unwanted`.
---@return string screen
function Terminal:expect_gone(unwanted)
  return self:expect(function(screen)
    return not screen:find(unwanted, 1, true)
  end)
end

---The exit status, or nil while the program runs.
function Terminal:status()
  return tonumber(contents(self.private .. "/status"))
end

---Waits for the program to end.
---@return integer status
function Terminal:finish()
  local status = poll(function()
    return self:status()
  end, TIMEOUT) or error("the program did not end:\n" .. self:screen(), 2)
  os.execute("sleep 0.1") -- tmux may still be reading the last output
  return status
end

---Whether the program, having ended, left the terminal as it found it.
function Terminal:restored()
  self:finish()
  return contents(self.private .. "/modes-before") == contents(self.private .. "/modes-after")
    and poll(function()
      return self:state("alternate_on}#{cursor_flag}#{mouse_any_flag") == "010"
    end, 3)
end

function Terminal:__close(earlier_error)
  if not self:status() then
    self:signal("TERM")
  end
  local status = poll(function()
    return self:status()
  end, earlier_error and 2 or TIMEOUT)
  if not status then
    self:signal("KILL")
  end
  local report = self:screen()
  tmux(self, "kill-server")
  local reports = system.glob(self.private .. "/report*")
  if reports[1] or CRASHES[status] then
    report = reports[1] and contents(reports[1]) or report
    error(("the program crashed, with status %s:\n%s"):format(status, report), 0)
  elseif not status and not earlier_error then
    error("the program ignored SIGTERM:\n" .. report, 0)
  end
end

return terminal
