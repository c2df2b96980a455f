-- Until its result is closed, an interrupt that passes through gets what `so_far` gives:
--   local _ <close> = partial(so_far)
local failure = require "sobolab.base.failure"

---@param so_far fun(): any
---@return table guard
return function(so_far)
  return setmetatable({}, {
    __close = function(_, caught)
      if failure.is_interrupt(caught) then
        caught.partial = so_far()
      end
    end,
  })
end
