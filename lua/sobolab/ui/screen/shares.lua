-- Shares and their intervals, in few cells.
local shares = {}

---".31", or "1.0".
---@param value number
---@param digits integer
---@return string
function shares.short(value, digits)
  local shown = ("%." .. digits .. "f"):format(value):gsub("^%-(0%.0*)$", "%1")
  return (shown:gsub("^(%-?)0%.", "%1."):gsub("^(1%.0+)0$", "%1"))
end

---".28-.35", or "-.04,.12". The ends are rounded outwards, so that it never looks narrower.
---@param low number
---@param high number
---@param digits integer
---@return string
function shares.interval(low, high, digits)
  local unit = 10 ^ digits
  if low ~= low or high ~= high then
    return ""
  end
  low, high = (low * unit + 1e-9) // 1 / unit, -((1e-9 - high * unit) // 1) / unit
  return shares.short(low, digits) .. (low < 0 and "," or "-") .. shares.short(high, digits)
end

return shares
