-- All unseeded draws come from math.random, which starts from a fixed seed. So they differ from
-- call to call, and repeat from run to run.
local settings = require "sobolab.base.settings"

local seed = {}

---@param given? integer the caller's own seed
---@return integer
function seed.draw(given)
  return given or math.random(0) >> 11 -- 53 bits survive JSON and CSV
end

---A seed for one part of a piece of work, such as a replicate.
---@param parent integer
---@param part integer
---@return integer
function seed.derive(parent, part)
  local bits = parent * 0x9e3779b97f4a7c15 + (part + 1) * 0xd1b54a32d192ed03
  bits = (bits ~ bits >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return (bits ~ bits >> 31) >> 11
end

---Makes math.randomseed set the seed in force too, as --seed does. Only the executable calls this.
function seed.install()
  local randomseed = math.randomseed
  rawset(math, "randomseed", function(...)
    local first, second = randomseed(...)
    settings.seed = second == 0 and first or seed.derive(first, second)
    return first, second
  end)
end

return seed
