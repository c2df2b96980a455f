-- An axis: its range, its ticks and their labels.
local clamp = require "sobolab.base.clamp"
local text = require "sobolab.base.text"

local axis = {}

---@class Axis
---@field low number
---@field high number
---@field log? boolean
---@field levels? string[] the names at 0, 1, 2, ...
---@field upright? number the names are turned, and may be this long
---@field based? boolean bars stand on its low end
---@field start number where `low` is on the canvas
---@field finish number
---@field ticks {value: number, label: string}[]

local HUGE = 1e300 -- keeps high - low finite

---The range that shows the data from `low` to `high`, widened by `margin` of itself on each side
---unless `limits` or an end at `base` holds it.
---@param data {low?: number, high?: number, log?: boolean, levels?: string[], base?: number}
---@param limits? number[]
---@param margin number
---@return Axis
function axis.new(data, limits, margin)
  if data.levels then
    return { low = -0.5, high = math.max(#data.levels, 1) - 0.5, levels = data.levels }
  end
  local log = data.log
  local least = log and 1e-150 or -HUGE
  local function inward(value)
    value = clamp(value, least, log and 1e150 or HUGE) + 0.0
    return log and math.log(value, 10) or value
  end
  local low, high = inward(data.low or (log and 1 or 0)), inward(data.high or (log and 10 or 1))
  if high - low <= 1e-13 * math.abs(high) + 1e-300 then
    local half = (log or math.abs(high) < 1e-280) and 0.5 or 0.1 * math.abs(high)
    low, high = low - half, high + half
  end
  local extra = margin * (high - low)
  low = data.base and data.low == data.base and low or low - extra
  high = data.base and data.high == data.base and high or high + extra
  if limits then
    low, high = inward(limits[1]), inward(limits[2])
  end
  return {
    low = log and 10 ^ low or low,
    high = log and 10 ^ high or high,
    log = log,
    based = low == data.base,
  }
end

---The least of 1, 2 or 5 times a power of ten that reaches `rough`.
---@param rough number
---@return number
function axis.round_step(rough)
  local power = 10 ^ math.floor(math.log(rough, 10))
  local ratio = rough / power - 1e-9
  return power * (ratio <= 1 and 1 or ratio <= 2 and 2 or ratio <= 5 and 5 or 10)
end

local function exponent(value)
  return math.floor(math.log(value, 10) + 1e-9)
end

local function linear_ticks(range, count)
  local step, ticks = axis.round_step((range.high - range.low) / count), {}
  local size = exponent(math.max(math.abs(range.low), math.abs(range.high)))
  local digits = clamp(size - exponent(step) + 1, 1, 17)
  local plain = size >= -4 and (size < 6 or digits > 4 and size < 15)
  local format = plain and ("%%.%df"):format(math.max(-exponent(step), 0)) or "%." .. digits .. "g"
  for multiple = math.ceil(range.low / step - 1e-9), math.floor(range.high / step + 1e-9) do
    local label = format:format(multiple * step):gsub("e%+?(%-?)0*", "e%1")
    ticks[#ticks + 1] = { value = multiple * step, label = multiple == 0 and "0" or label }
  end
  return ticks
end

local function log_ticks(range, count)
  local decades, ticks = math.log(range.high / range.low, 10), {}
  local each = count / decades
  local mantissas = each >= 3 and { 1, 2, 5 } or each >= 2 and { 1, 3 } or { 1 }
  local stride = math.ceil(decades / count)
  local plain = range.low > 1e-4 and range.high < 1e6
  for power = exponent(range.low) // stride * stride, exponent(range.high), stride do
    for _, mantissa in ipairs(mantissas) do
      local value = mantissa * 10.0 ^ power
      if value >= range.low * (1 - 1e-9) and value <= range.high * (1 + 1e-9) then
        local label = (plain or power == 0) and text.number(value)
          or ("%de%d"):format(mantissa, power)
        ticks[#ticks + 1] = { value = value, label = label }
      end
    end
  end
  return decades < 0.8 and linear_ticks(range, count) or ticks
end

local function level_ticks(range, count)
  local ticks = {}
  for position = 1, #range.levels, math.max(math.ceil(#range.levels / count), 1) do
    ticks[#ticks + 1] = { value = position - 1, label = text.safe(range.levels[position]) }
  end
  return ticks
end

local function gap(range, a, b)
  if range.log then
    return math.log(b / a) / math.log(range.high / range.low)
  end
  return (b - a) / math.abs(range.high - range.low)
end

local function crowded(range, ticks, length, room_for)
  for position = 2, #ticks do
    local before, tick = ticks[position - 1], ticks[position]
    local needed = (room_for(before.label) + room_for(tick.label)) / 2
    if gap(range, before.value, tick.value) * length < needed - 1e-6 then
      return true
    end
  end
  return false
end

---Gives the axis about `count` ticks: more if that leaves fewer than two, and fewer if their labels
---would touch.
---@param range Axis
---@param length number of the axis on the canvas
---@param count number
---@param room_for fun(label: string): number
function axis.choose_ticks(range, length, count, room_for)
  local make = range.levels and level_ticks or range.log and log_ticks or linear_ticks
  while not range.levels and count < 12 and #make(range, count) < 2 do
    count = count * 1.25
  end
  range.ticks = make(range, count)
  while count > 0.5 and crowded(range, range.ticks, length, room_for) do
    count = count / 1.15
    range.ticks = make(range, count)
  end
end

return axis
