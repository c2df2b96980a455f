-- Standard output and error in the executable. They share the terminal with one status line, which
-- makes way for whatever is printed; and output that cannot be written is an error.
local failure = require "sobolab.base.failure"
local system = require "sobolab.bind.system"

local output = {}

local file_methods = getmetatable(io.stdout).__index
local write = file_methods.write
local on_terminal = {}
local status_shown, mid_line = false, false

---Removes the status line.
function output.erase_status()
  if status_shown then
    write(io.stderr, "\r\27[K")
    status_shown = false
  end
end

---Shows a line until something else is printed. It never covers an unfinished line of output.
---@param line string
function output.show_status(line)
  if not mid_line then
    write(io.stderr, "\r" .. line .. "\27[K")
    status_shown = true
  end
end

---Ends an unfinished line on the terminal.
function output.fresh_line()
  io.stdout:flush()
  if mid_line then
    io.stderr:write("\n")
  end
end

---For a forked child, whose parent may be showing a status line at any time.
function output.share_terminal()
  function output.erase_status()
    if not mid_line and on_terminal[io.stderr] and os.getenv("TERM") ~= "dumb" then
      write(io.stderr, "\r\27[K")
    end
  end
end

local function watched_write(file, ...)
  local count = on_terminal[file] and select("#", ...) or 0
  local last = count > 0 and select(count, ...)
  if last and last ~= "" then
    output.erase_status()
    mid_line = type(last) ~= "string" or last:byte(-1) ~= 10
  end
  return write(file, ...)
end

local function checked_print(...)
  local words = table.pack(...)
  for position = 1, words.n do
    words[position] = tostring(words[position])
  end
  local written, problem = io.stdout:write(table.concat(words, "\t"), "\n")
  if written then
    written, problem = io.stdout:flush()
  end
  if not written then
    failure.raise("cannot write the output: %s", problem)
  end
end

---Raises an error if any of the standard output was lost.
function output.finish()
  local written, problem = io.stdout:flush()
  if not written or system.output_failed() then
    failure.raise("cannot write the output%s", problem and ": " .. problem or "")
  end
end

---Replaces Lua's own ways to print. Only the executable calls this.
function output.install()
  rawset(_G, "print", checked_print)
  if system.terminal_size(2) then
    on_terminal[io.stderr], on_terminal[io.stdout] = true, system.terminal_size(1)
    file_methods.write = watched_write
    rawset(io, "write", function(...)
      return watched_write(io.output(), ...)
    end)
  end
end

return output
