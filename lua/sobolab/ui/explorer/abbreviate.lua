-- Long names often differ in one place, such as a station's number, so a name that must be cut
-- keeps that place.
local text = require "sobolab.base.text"

local AFTER = 3 -- cells that are kept from the first difference on

---@param name string
---@param others string[]
---@return integer bytes that it shares, from its start, with the nearest of the others
local function shared_start(name, others)
  local longest = 0
  for _, other in ipairs(others) do
    while other ~= name and other:sub(1, longest + 1) == name:sub(1, longest + 1) do
      longest = longest + 1
    end
  end
  return longest
end

---@param name string
---@param others string[] the names that it must be told from
---@param width integer
---@return string safe
return function(name, others, width)
  local whole = text.safe(name)
  if text.width(whole) <= width then
    return whole
  end
  local start = name:sub(1, shared_start(name, others))
  start = start:match("^(.-)%d+$") or start -- a number stays whole, as does a character
  start = name:find("^[\x80-\xbf]", #start + 1) and start:match("^(.*)[\xc2-\xf4]") or start
  local head, tail = text.safe(start), text.safe(name:sub(#start + 1))
  if tail == "" or text.width(head) + AFTER < width then
    return text.cut(whole, width)
  end
  tail = text.cut(tail, math.max(width * 3 // 5, math.min(AFTER + 1, width)))
  return text.cut(head .. ("."):rep(width), width - text.width(tail)) .. tail
end
