local pretty = require "sobolab.base.pretty"

---Prints values as the prompt does, but not cut to the screen, and returns them. Unlike `print`, it
---shows what is in a plain table.
---@param ... any
---@return any ...
---@usage show{n = 100, degrees = {1, 2}}
return function(...)
  if select("#", ...) > 0 then
    print(pretty.values(...))
  end
  return ...
end
