-- Readies a table's rows for cross-fitting: constant inputs go, repeats become their mean, and rows
-- that belong together become one cluster.
local clusters = require "sobolab.analysis.interpret.clusters"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"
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
---@field seed_deviations? Array[] of seeds that all points share: their outputs less the means
---@field in_sequence? boolean the clusters are stretches of a chain
---@field may_be_dependent? boolean although the user asked for independent inputs
---@field limit? Limit what so few clusters do not allow
---@field notes string[]

local FEWEST = clusters.FEWEST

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

local function without_constants(data)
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
  elseif #constant == 0 then
    return nil, laws
  end
  local note = ("Constant in these rows, so with index 0: %s."):format(text.join(constant, 8))
  return data:select(varying), laws, note
end

-- Each seed's outputs less the points' means, if every point was run once with each seed.
local function seed_deviations(data, points, deviations)
  local seeds, count = units.number { data.marks.seeds }
  local is_crossed = count > 1
    and count * points.count == data.rows
    and select(2, units.number { seeds, points.of_row }) == data.rows
  return is_crossed
      and lists.map(lists.up_to(count), function(seed)
        return units.sums(deviations * seeds:eq(seed), points.of_row)
      end)
    or nil
end

local function repeated_points(data, laws)
  if data.marks.seeds then
    local numbers, count = units.number(data.x)
    if count >= FEWEST and count < data.rows then
      return { of_row = numbers, count = count }
    end
  end
  return clusters.of_points(data, laws, 1)
end

local function merge_repeats(self)
  local data = self.data
  local points, first = data:once("repeats", function()
    local found = repeated_points(data, self.laws)
    return found, found and data:take(units.first_rows(found.of_row))
  end)
  if not points then
    return
  end
  local numbers, count = points.of_row, points.count
  local means = units.means(data.y, numbers)
  local deviations = data.y - means:take(numbers)
  local squares = (deviations ^ 2):sum()
  self.data, self.of_original = first:with_output(means, data.name), numbers
  self.data.marks.weights = data.marks.weights and units.sums(data.marks.weights, numbers)
  self.scatter = squares / data.rows
  self.noise = data.rows - count >= 10 and squares / (data.rows - count) or nil
  self.seed_deviations = data.marks.seeds and seed_deviations(data, points, deviations)
  self.notes[#self.notes + 1] = ("Repeats of a point were held out together (%s).%s"):format(
    text.count(data.rows - count, "row"),
    self.noise
        and (" They put the noise at %.1f%% of the rows' variance."):format(
          100 * math.min(self.noise / data.y:variance(), 1)
        )
      or ""
  )
  if self.seed_deviations then
    local note =
      "Every point has the same %s, which are a sample too; the intervals allow for that."
    table.insert(self.notes, note:format(text.count(#self.seed_deviations, "seed")))
  end
end

---@param data Training
---@return Rows
function rows.prepare(data)
  local self = { notes = {}, scatter = 0 }
  if data.rows >= FEWEST then
    refuse_constant(data)
    local varying, laws, note = data:once("constants", function()
      return without_constants(data)
    end)
    self.data, self.laws = varying and varying:with_output(data.y, data.name) or data, laws
    self.notes[1] = note
    merge_repeats(self)
    local found = clusters.find(self.data, self.laws)
    self.clusters, self.cluster_count, self.limit = found.of_row, found.count, found.limit
    self.in_sequence = found.in_sequence
    lists.extend(self.notes, { found.note })
  end
  if (self.cluster_count or 0) < FEWEST then
    local found = text.count(
      self.cluster_count or data.rows,
      self.cluster_count and "distinct run" or "complete row"
    )
    local hint = #data.x >= FEWEST and "; if the runs are in columns, transpose the table" or ""
    failure.raise(
      "too few rows: %s has %s, and an analysis needs %d%s",
      data.name,
      found,
      FEWEST,
      hint
    )
  end
  return self
end

return rows
