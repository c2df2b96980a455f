-- The one rule for replacing a file that a command was told to write. The old file goes only if
-- nothing is lost with it: it is empty, or the new one begins with all of it, or we wrote it and it
-- has not changed. Otherwise it is set aside, or the command stops. Lua's own `:save` is an order
-- to replace, and is not subject to this.
local arguments = require "sobolab.base.arguments"
local contents = require "sobolab.base.contents"
local failure = require "sobolab.base.failure"
local keeper = require "sobolab.bind.keeper"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local overwrite = {}

---@class Authorship where the digests of what we wrote are kept
---@field has fun(digest: string): boolean
---@field add fun(digest: string)

---@class OverwriteRule
---@field authorship Authorship
---@field refusal? string follows the name of a file in the way; without it, that is set aside
---@field in_place? boolean the new file is known to hold all that the old one does

local LIST = ".sobolab-written"

---@type table<string, OverwriteRule>
local rules = {}
---@type string[], string[]
local option_words, operands = {}, {}

---Keeps the digests in a hidden list beside the file, since clusters often have no extended
---attributes. If that cannot be written, the file is later taken for somebody else's.
---@param path string
---@param kind string a file of one kind never replaces one of another
---@return Authorship
function overwrite.listed(path, kind)
  local folder, name = path:match("^(.-)([^/]*)$")
  ---@param digest string
  ---@return string
  local function line(digest)
    return ("%s %s %s\n"):format(digest, text.safe(kind), text.safe(name))
  end
  ---@param digest string
  ---@return boolean
  local function has(digest)
    local list = contents.head(folder .. LIST, system.file_size(folder .. LIST) or 0)
    return list:find(line(digest), 1, true) ~= nil
  end
  ---@param digest string
  local function add(digest)
    local list <close> = not has(digest) and io.open(folder .. LIST, "ab") or nil
    if list then
      list:write(line(digest))
    end
  end
  return { has = has, add = add }
end

---From now on, writing to this path follows the rule.
---@param path string
---@param rule? OverwriteRule by default, a file in the way is set aside
function overwrite.protect(path, rule)
  rules[path] = rule or { authorship = overwrite.listed(path, "result") }
end

---Protects every file that a command line names, so that no command need remember to.
---@param known Option[] those that the command takes
---@param options table<string, any>
---@param given_operands string[] which are never written
function overwrite.protect_named(known, options, given_operands)
  operands = given_operands
  for _, option in ipairs(known) do
    local given = options[arguments.key(option)]
    if (option.value or ""):find("^FILE") or option.value == "TABLE" then
      for _, word in ipairs(option.many and given or { given }) do
        table.insert(option_words, word)
        overwrite.protect(word)
      end
    end
  end
end

---The first of NAME.earlier-1.END, NAME.earlier-2.END, ... that is not taken.
---@param path string
---@return string
function overwrite.free_name(path)
  local stem, ending = path:match("^(.*[^/])(%.%w+)$")
  local number = 0
  while true do
    number = number + 1
    local name = ("%s.earlier-%d%s"):format(stem or path, number, ending or "")
    if not keeper.real_path(name) then
      return name
    end
  end
end

---Renames a file or a folder, to free its name.
---@param path string
---@param place? string by default, a free name beside it
---@return string place
function overwrite.set_aside(path, place)
  place = place or overwrite.free_name(path)
  local moved, problem = os.rename(path, place)
  if not moved then
    failure.raise("cannot set %s aside: %s", path, problem)
  end
  return place
end

---@param words string[]
---@param path string of a regular file
---@return integer count how many of the words name it, by any name
local function mentions(words, path)
  local identity, count = system.file_stamp(path), 0
  for _, word in ipairs(words) do
    if type(word) == "string" and system.file_stamp(word) == identity then
      count = count + 1
    end
  end
  return count
end

---Frees the path if its file must not be lost, or raises an error.
---@param path string
---@param draft? string the file with the new content; without it, the path is only made ready
function overwrite.make_way(path, draft)
  local rule, size = rules[path], system.file_size(path) or 0
  local replaces = size > 0 and not (rule and rule.in_place)
  if replaces and (mentions(operands, path) > 0 or mentions(option_words, path) > 1) then
    failure.raise("%s is a file that this command reads; choose another name", path)
  elseif not rule then
    return
  elseif replaces then
    local old = contents.digest(path)
    local is_safe = old
      and (rule.authorship.has(old) or draft and contents.digest(draft, size) == old)
    if not is_safe and rule.refusal then
      failure.raise("%s %s", path, rule.refusal)
    elseif not is_safe then
      local place = overwrite.set_aside(assert(keeper.real_path(path)))
      local note = "sobolab: %s was not as Sobolab left it, so it is kept as %s\n"
      io.stderr:write(note:format(text.safe(path), text.safe(place:match("[^/]*$"))))
    end
  end
  local new = draft and contents.digest(draft)
  if new then
    rule.authorship.add(new)
  end
end

return overwrite
