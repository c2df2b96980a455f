-- Whole files. One that is written is replaced atomically, or else left as it was.
local bind = require "sobolab.bind.files"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local overwrite = require "sobolab.base.overwrite"
local text = require "sobolab.base.text"

local files = {}

files.path = check.that(function(value)
  return type(value) == "string" and value ~= "" and not value:find("\0", 1, true)
end, "the name of a file")

---Keeps the old file's permissions and follows links. "-" is standard output. A terminal gets
---control characters spelt out. A path that a command was given follows `overwrite`'s rule.
---@param path string
---@param content string|fun(write: fun(piece: string)) the bytes, or a function that writes them
function files.write(path, content)
  local file <close> = bind.open(files.path(path, "the path"))
  local on_terminal = bind.is_terminal(file)
  local function write(piece)
    bind.write(file, on_terminal and piece:gsub("[^\t\n]+", text.safe) or piece)
  end
  if type(content) == "string" then
    write(content)
  else
    content(write)
  end
  if bind.draft(file) then
    overwrite.make_way(path, bind.draft(file))
  end
  bind.commit(file)
end

---@param path string
---@param most integer the megabytes past which the file is refused
---@return string
function files.read(path, most)
  local file <close>, problem = io.open(files.path(path, "the path"), "rb")
  if not file then
    failure.raise("cannot read %s", problem)
  end
  local pieces = {}
  repeat
    if pieces[2] then
      job.checkpoint()
    end
    local piece, cause = file:read(1 << 20)
    if cause or piece and #pieces >= most then
      failure.raise("cannot read %s: %s", path, cause or ("it is over %d MB"):format(most))
    end
    pieces[#pieces + 1] = piece
  until not piece
  return table.concat(pieces)
end

return files
