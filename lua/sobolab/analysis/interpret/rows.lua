-- Readies a table's rows for cross-fitting: constant inputs go, repeats become their mean, and rows
-- that belong together become one cluster.
local arrays = require "sobolab.bind.array"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local recognise = require "sobolab.data.recognise"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

local rows = {}

---@class Rows
---@field data Training the inputs that vary, and one row for each distinct point
---@field laws Distribution[] the own distribution of each of those columns
---@field clusters Array each row's cluster, from 1
---@field cluster_count integer
---@field of_original? Array where each of the table's rows went, if repeats were merged
---@field scatter number the variance of y about the means of its repeats
---@field noise? number the variance of the noise, where repeats show it
---@field notes string[]

local FEWEST_UNITS = 10

local function refuse_constant(data)
  local low, high = data.y:min(), data.y:max()
  if high - low <= 1e-13 * math.max(math.abs(low), math.abs(high)) then
    local rounding = high > low and " up to rounding" or ""
    failure.raise(
      "the output %s is constant%s (%s), so it has no variance to share out",
      data.name,
      rounding,
      text.number(low, 10)
    )
  elseif high - low > 1e100 or high - low < 1e-100 then
    failure.raise("the output %s spans %s: rescale it", data.name, text.number(high - low))
  end
end

local function without_constants(data, notes)
  local varying, laws, constant = {}, {}, {}
  for position, law in
    ipairs(data.declared and distribution.of_columns(data.x) or data.inputs.dists)
  do
    if law.atom_count > 1 then
      varying[#varying + 1], laws[#laws + 1] = position, law
    else
      constant[#constant + 1] = data.inputs.names[position]
    end
  end
  if #varying == 0 then
    failure.raise("every input is constant, so none can explain %s", data.name)
  elseif #constant > 0 then
    notes[#notes + 1] = ("Constant in these rows, so with index 0: %s."):format(
      text.join(constant, 8)
    )
  end
  return #constant > 0 and data:select(varying) or data, laws
end

local function note_wild_output(data, notes)
  local squares = (data.y - data.y:mean()) ^ 2
  local share = squares:max() / squares:sum()
  if share > math.max(0.3, 20 / data.rows) then
    local row = squares:eq(squares:max()):which()[1]
    notes[#notes + 1] = ("Row %d alone (%s = %s) holds %.0f%% of the variance. If that run \z
      failed, remove it."):format(
      data.kept and data.kept[row] or row,
      data.name,
      text.number(data.y[row]),
      100 * share
    )
  end
end

-- Numbers the distinct points of the columns with over `levels` values. Nothing, if all rows differ
-- or the columns have so few combinations that fresh rows would repeat them as well.
local function repeats(data, laws, levels)
  local columns, combinations = {}, 1.0
  for position, law in ipairs(laws) do
    if law.atom_count == data.rows then
      return nil
    elseif law.atom_count > levels then
      columns[#columns + 1], combinations = data.x[position], combinations * law.atom_count
    end
  end
  if combinations > 2 * data.rows then
    local numbers, count = units.number(columns)
    if count < data.rows and combinations > 4 * count then
      return numbers, count
    end
  end
end

local function merge_repeats(self)
  local data = self.data
  local numbers, count = repeats(data, self.laws, 1)
  if not numbers then
    return
  end
  local means, first, x = units.means(data.y, numbers), units.first_rows(numbers), {}
  for position, column in ipairs(data.x) do
    x[position] = column:take(first)
  end
  local squares = ((data.y - means:take(numbers)) ^ 2):sum()
  self.data, self.of_original = training.new(data.inputs, x, means, data.name), numbers
  self.scatter = squares / data.rows
  self.noise = data.rows - count >= 10 and squares / (data.rows - count) or nil
  self.notes[#self.notes + 1] = ("Repeats of a point were held out together (%s).%s"):format(
    text.count(data.rows - count, "row"),
    self.noise
        and (" They put the noise at %.1f%% of the variance."):format(
          100 * self.noise / data.y:variance()
        )
      or ""
  )
end

-- A block of a design is one unit, and so is a point that recurs under several discrete settings.
local function find_units(self)
  local design = recognise(self.data)
  local numbers, count
  if design and design.blocks >= FEWEST_UNITS then
    numbers, count = units.number { design.block }
    self.notes[#self.notes + 1] = ("The rows are a %s design, so each of its %s was held out \z
      whole."):format(
      design.kind == "morris" and "Morris" or "Saltelli",
      text.count(design.blocks, "block")
    )
  else
    numbers, count = repeats(self.data, self.laws, 12)
  end
  self.clusters = numbers or arrays.steps(self.data.rows, 1, 1)
  self.cluster_count = count or self.data.rows
end

---@param data Training
---@return Rows
function rows.prepare(data)
  local self = { notes = {}, scatter = 0 }
  if data.rows >= FEWEST_UNITS then
    refuse_constant(data)
    note_wild_output(data, self.notes)
    self.data, self.laws = without_constants(data, self.notes)
    merge_repeats(self)
    find_units(self)
  end
  if (self.cluster_count or 0) < FEWEST_UNITS then
    local found = text.count(
      self.cluster_count or data.rows,
      self.cluster_count and "distinct run" or "complete row"
    )
    failure.raise(
      "too few rows: %s has %s, and an analysis needs %d",
      data.name,
      found,
      FEWEST_UNITS
    )
  end
  return self
end

return rows
