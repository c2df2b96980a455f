-- Which of a result's numbers the files for programs hold, and under what names.
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local result = require "sobolab.measures.result"

---The names of the fields with one number an input, in order. The interval of a minor share only
---follows from those of the others, and is left out.
---@param found Indices[]
---@param with_standard boolean whether to list the standard measures that none of them has
---@return string[]
return function(found, with_standard)
  local names = {}
  for _, kind in ipairs(measure.kinds) do
    local listed = with_standard and kind.standard
    local with_interval = listed and not kind.minor
    for _, entry in ipairs(found) do
      local own = result.measure(entry, kind.key)
      if own then
        listed = true
        with_interval = with_interval or own.low ~= nil and not (own.share and own.minor)
      end
    end
    if listed then
      lists.extend(names, with_interval and measure.field_names(kind.key) or { kind.key })
    end
  end
  return names
end
