-- Users' text inside HTML and SVG.
local text = require "sobolab.base.text"

local markup = {}

local ENTITIES =
  { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---Any value as text that is safe in an element or in a quoted attribute.
---@param value any
---@return string
function markup.escape(value)
  -- XML also forbids U+FFFE and U+FFFF.
  return (text.safe(value):gsub("\xef\xbf[\xbe\xbf]", "\u{fffd}"):gsub("[&<>\"']", ENTITIES))
end

return markup
