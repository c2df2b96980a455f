-- Saying which columns are inputs and outputs, and matching declared inputs to columns.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local Table = {}
local declaring = {}

---Checkers for the options that give roles.
declaring.options = {
  x = columns.spec,
  skip = columns.spec,
  y = function(value, label)
    return array.is(value) and value or columns.spec(value, label)
  end,
  inputs = function(value, label)
    return type(value) == "string" and require("sobolab.data.inputs_file").read(value)
      or require("sobolab.data.inputs").check(value, label)
  end,
}

local function renamed(self, new_names)
  local function rename(names)
    local changed = {}
    for position, name in ipairs(names) do
      changed[position] = new_names[name] or name
    end
    return changed
  end
  local extras = { origin = self.origin }
  for role, names in pairs(self.declared) do
    extras[role] = rename(names)
  end
  return tables.new(rename(self.names), self.columns, extras)
end

-- In a file without a header the inputs come first, after any counter; the rest are outputs.
local function match_by_position(self, given)
  local free = columns.without(self.names, self.declared.y, self.declared.skip)
  if #free > #given + 1 and require("sobolab.data.table.bookkeeping").is_counter(self, free[1]) then
    table.remove(free, 1)
  end
  if #free < #given or #free > #given and self.declared.x then
    local have, want = text.count(#free, "column"), text.count(#given, "input")
    failure.usage("%s has no header, and %s for %s", self.origin.name, have, want)
  end
  local new_names, taken = {}, lists.set(given.names)
  local rest = lists.concat(table.move(free, #given + 1, #free, 1, {}), self.declared.y)
  for position, name in ipairs(rest) do
    new_names[name] = self.origin.unnamed[name] and "y" .. (#rest > 1 and position or "") or name
  end
  for _, name in ipairs(self.names) do
    while taken[new_names[name] or name] do
      new_names[name] = (new_names[name] or name) .. "_"
    end
  end
  for position, name in ipairs(given.names) do
    new_names[free[position]] = name
  end
  local matched = renamed(self, new_names)
  matched.origin = maps.copy(self.origin)
  matched.origin.unnamed = maps.copy(self.origin.unnamed)
  for _, name in ipairs(rest) do
    matched.origin.unnamed[new_names[name]] = self.origin.unnamed[name]
  end
  return matched
end

-- The table with the inputs' columns spelt as the inputs are.
local function match(self, given)
  if self.origin and self.origin.headerless and not self.inputs then
    return match_by_position(self, given)
  end
  local new_names = {}
  for _, name in ipairs(given.names) do
    local position = self.positions[name] or self.positions[name:lower()]
    if not position then
      local hint = check.hint(name, self.names)
      failure.usage("the input %s is declared, but there is no such column%s", name, hint)
    end
    new_names[self.names[position]] = name
  end
  return renamed(self, new_names)
end

-- Those of the options that name columns; with `lenient`, only those that can be told already.
local function resolve(self, options, lenient)
  local named = {}
  for _, role in ipairs { "y", "x", "skip" } do
    if options[role] then
      local known, names = pcall(columns.resolve, self, options[role], role)
      named[role] = known and names or not lenient and error(names, 0) or nil
    end
  end
  return named
end

local function with_roles(self, named, given)
  local old = self.declared
  local both =
    columns.without(named.y or {}, columns.without(named.y or {}, named.x, named.skip))[1]
  if both then
    failure.usage("%s cannot be an output and also an input or skipped", both)
  end
  local changes = { y = named.y or old.y and columns.without(old.y, named.x, named.skip) }
  changes.y = changes.y and changes.y[1] and changes.y or false
  changes.former = columns.without(lists.concat(old.former, old.y), changes.y, named.x)
  changes.skip = lists.concat(columns.without(old.skip or {}, named.x, named.y), named.skip)
  local x = named.x or given and given.names or old.x
  changes.x = x and columns.without(x, changes.y, changes.skip)
  if x and not changes.x[1] then
    failure.usage("no column is left to be an input")
  end
  local undeclared = given and columns.without(changes.x, given.names)[1]
  if undeclared then
    failure.usage("%s is to be an input, but is not among the declared inputs", undeclared)
  end
  local is_same = given and table.concat(changes.x, "\0") == table.concat(given.names, "\0")
  changes.inputs = given and (is_same and given or given:select(changes.x))
  return tables.like(self, self.names, self.columns, changes)
end

---What Table:declare does, with options that have been checked.
---@param self Table
---@param options table
---@return Table
function declaring.apply(self, options)
  options = { x = options.x, y = options.y, skip = options.skip, inputs = options.inputs }
  if array.is(options.y) then
    local name = self.positions.output and "derived output" or "output"
    self, options.y = self:with { [name] = options.y }, name
  end
  if options.inputs then
    local early = resolve(self, { y = options.y, skip = options.skip }, true)
    self = match(with_roles(self, early, false), options.inputs)
    for role in pairs(early) do
      options[role] = nil
    end
  end
  if not next(options) then
    return self
  end
  return with_roles(self, resolve(self, options), options.inputs or self.inputs)
end

---The same columns with other roles. `y` names the outputs, or is an array of values for a new one;
---`x` names the inputs, and `skip` what is neither. What is not said is found from the values.
---`inputs` declares the inputs' distributions, or names a file that does.
---@param options {y?: Columns|Array, x?: Columns, skip?: Columns, inputs?: Inputs|string}
---@return Table
---@usage fn.ishigami():sample(5):declare{x = "x1,x2"}
function Table:declare(options)
  tables.check(self, "declare: self")
  return declaring.apply(self, check.options(options, declaring.options, "declare"))
end

declaring.declare = Table.declare

return declaring
