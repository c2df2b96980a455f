-- Command lines as a POSIX shell would split and read them, with nothing expanded.
local failure = require "sobolab.base.failure"

local shell_words = {}

---One word, as a shell would read it back.
---@param word string|number
---@return string
function shell_words.quote(word)
  word = tostring(word)
  return word:find("^[%w_./:,=@+-]+$") and word or "'" .. word:gsub("'", "'\\''") .. "'"
end

---The line that a shell would split into these words.
---@param words string[]
---@return string
function shell_words.join(words)
  local quoted = {}
  for position, word in ipairs(words) do
    quoted[position] = shell_words.quote(word)
  end
  return table.concat(quoted, " ")
end

local function double_quoted(line, start)
  local position = line:find('["\\]', start + 1)
  while position and line:sub(position, position) == "\\" do
    position = line:find('["\\]', position + 2)
  end
  if position then
    return line:sub(start + 1, position - 1):gsub('\\([\\"$`])', "%1"), position + 1
  end
end

-- The text of the quotation, escape or plain stretch at `start`, and the position after it.
local function piece_at(line, start)
  local first = line:sub(start, start)
  if first == '"' then
    return double_quoted(line, start)
  end
  local patterns = { ["'"] = "^'([^']*)'()", ["\\"] = "^\\(.)()" }
  return line:match(patterns[first] or "^([^%s'\"\\|&;<>]+)()", start)
end

---Quotes and backslashes group and escape. Pipes and redirections are refused.
---@param line string
---@param label string
---@return string[]
function shell_words.split(line, label)
  line = line:gsub("\\\n", "")
  local words, position = {}, line:find("%S")
  while position do
    local pieces = {}
    while line:find("^%S", position) do
      local piece, after = piece_at(line, position)
      local operator = not piece and line:match("^[|&;<>]+", position)
      if operator then
        local advice = "%s is not run by a shell, so it cannot use %s; write sh -c '...' for that"
        failure.raise(advice, label, operator)
      end
      pieces[#pieces + 1] = piece
        or failure.raise("%s has an unfinished %s", label, line:sub(position, position))
      position = after
    end
    words[#words + 1], position = table.concat(pieces), line:find("%S", position)
  end
  return words
end

return shell_words
