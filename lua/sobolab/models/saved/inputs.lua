-- Inputs and their distributions as plain values, and back.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.saved"
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local families = require "sobolab.data.families"
local inputs = require "sobolab.data.inputs"

local stored = {}

local check_numbers = check.list(check.number())
local check_names = check.list(check.string)

---An array from a file's numbers, which are positions from 0 if there are levels.
---@param values any
---@param levels any
---@return Array
function stored.array(values, levels)
  check.table(values, "a list of values")
  if levels ~= nil then
    local position = check.integer(0, #check_names(levels, "levels") - 1)
    for _, code in ipairs(values) do
      local _ = code ~= code or position(code, "a category's position")
    end
  end
  return arrays.new(values, levels)
end

local function export_law(law)
  local plain = { family = law.family, parameters = law.parameters }
  if law.truncated then
    plain.truncated = { low = law.low, high = law.high }
  end
  if law.atom_count and law.family ~= "integers" then
    plain.values, plain.weights = bind.atoms(law)
    plain.levels, plain.sample_size = law.levels, law.sample_size
  end
  return plain
end

local function import_law(plain)
  local family = check.string(check.table(plain, "a distribution").family, "a family")
  local cut = plain.truncated and check.table(plain.truncated, "truncated")
  if plain.values then
    local handle = bind.of_atoms(
      stored.array(plain.values, plain.levels),
      plain.weights and stored.array(plain.weights) or nil,
      check.integer(0, 1 << 40)(plain.sample_size or 0, "sample_size")
    )
    family = check.choice { "choice", "column" }(family, "the family of a list of values")
    return distribution.wrap(
      handle,
      { family = family, levels = plain.levels, truncated = cut and true }
    )
  end
  local parameters = check_numbers(plain.parameters, "a distribution's parameters")
  local law = family == "integers" and families.integers(table.unpack(parameters))
    or distribution.continuous(family, {}, table.unpack(parameters))
  return cut and law:truncate(cut.low, cut.high) or law
end

---@param given Inputs
---@return table
function stored.export(given)
  local list = {}
  for position, name in ipairs(given.names) do
    local law = export_law(given.dists[position])
    list[position] = { name = name, group = given.labels[position], distribution = law }
  end
  return { list = list, correlation = given.correlation }
end

---@param plain any
---@return Inputs
function stored.import(plain)
  local names, dists, labels = {}, {}, {}
  local list = check.list(check.table)(check.table(plain, "the inputs").list, "the inputs")
  for position, input in ipairs(list) do
    names[position] = check.string(input.name, "an input's name")
    labels[position] = input.group ~= nil and check.string(input.group, "a group's name") or nil
    local valid, law = pcall(import_law, input.distribution)
    if not valid then
      error(failure.is_external(law) and law or ("%s: %s"):format(input.name, law), 0)
    end
    dists[position] = law
  end
  local correlation = plain.correlation ~= nil
      and check.list(check_numbers)(plain.correlation, "correlation")
    or nil
  return inputs.new(names, dists, { labels = labels, correlation = correlation })
end

return stored
