-- "did you mean ...?" for a global or a method that does not exist.
local catalogue = require "sobolab.ui.help.catalogue"
local check = require "sobolab.base.check"
local lists = require "sobolab.base.lists"

local mistyped = {}

-- The names that a mistyped global or method may have been meant for, the public ones first.
local function known_names(kind)
  local names = {}
  for position, entry in
    ipairs(catalogue.select(function(entry)
      return kind == "method" and entry.name:find(":")
        or kind == "global" and not entry.class and not entry.name:find(":")
    end))
  do
    names[position] = kind == "method" and entry.key or entry.name:match("^[%w_]*")
  end
  local own = {}
  for name in next, kind == "global" and _G or {} do
    own[#own + 1] = type(name) == "string" and name or nil
  end
  table.sort(own)
  return lists.extend(names, own)
end

---@param message string Lua's, of an error
---@return string
function mistyped.add_hint(message)
  local kind, unknown = message:match("a nil value %((%l+) '([%w_]+)'%)$")
  local hint = (kind == "global" or kind == "method") and check.hint(unknown, known_names(kind))
  local nearest = hint and hint:match("^; did you mean (.*)%?$")
  return nearest and nearest ~= unknown and message .. hint or message
end

return mistyped
