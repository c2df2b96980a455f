-- Models, results and what they hold as values that JSON can carry, and back. An object whose key
-- "$" names a type stands for what JSON lacks. `shared` lists the inputs, so each is kept once.
local bind = require "sobolab.bind.saved"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local predictor = require "sobolab.models.saved.predictor"
local stored_inputs = require "sobolab.models.saved.inputs"

local values = {}

local DEEPEST = 24
local SPECIAL = { nan = 0 / 0, inf = math.huge, ["-inf"] = -math.huge }

local check_names = check.list(check.string)

-- Writers by the name of a value's metatable, and readers by type.
local writers, readers = {}, {}

local function class_of(value)
  local meta = getmetatable(value)
  return type(meta) == "table" and rawget(meta, "__name") or nil
end

-- Gives nil for what is no part of a result, such as a function or a table of runs.
local function write(value, shared, depth)
  if depth > DEEPEST then
    failure.raise("save: a field holds itself, or is nested over %d deep", DEEPEST)
  end
  local writer = writers[class_of(value) or type(value)]
  return writer and writer(value, shared, depth + 1)
end

local function read(plain, shared)
  if type(plain) ~= "table" then
    return plain
  elseif plain["$"] ~= nil then
    local reader = readers[plain["$"]] or failure.raise("%s is no type", check.show(plain["$"]))
    return reader(plain, shared)
  end
  for key, member in pairs(plain) do
    plain[key] = read(member, shared)
  end
  return plain
end

local function as_it_is(value)
  return value
end
writers.string, writers.boolean = as_it_is, as_it_is

function writers.number(value)
  if value - value == 0 then
    return value
  end
  return { ["$"] = "number", value = value ~= value and "nan" or value > 0 and "inf" or "-inf" }
end

function readers.number(plain)
  return SPECIAL[plain.value] or check.reject(plain.value, "a number", "nan, inf or -inf")
end

function writers.table(value, shared, depth)
  local copy, entries, only_names, last = {}, {}, true, 0
  for key, member in next, value do
    copy[key] = write(member, shared, depth)
    if copy[key] ~= nil then
      entries[#entries + 1] = { write(key, shared, depth), copy[key] }
      only_names = only_names and type(key) == "string" and key ~= "$" and not key:find("\0")
      last = math.max(last, math.type(key) == "integer" and key > 0 and key or math.huge)
    end
  end
  if only_names or last == #entries then
    return copy
  end
  table.sort(entries, function(a, b)
    return tostring(a[1]) < tostring(b[1])
  end)
  return { ["$"] = "table", entries = entries }
end

function readers.table(plain, shared)
  local value = {}
  for _, entry in ipairs(check.list(check.table)(plain.entries, "entries")) do
    value[read(entry[1], shared)] = read(entry[2], shared)
  end
  return value
end

-- In an array, null stands for NaN.
function writers.array(value, shared, depth)
  local numbers = bind.codes(value)
  for position, number in ipairs(numbers) do
    if math.abs(number) == math.huge then
      numbers[position] = write(number, shared, depth)
    end
  end
  return { ["$"] = "array", values = numbers, levels = value:levels() }
end

function readers.array(plain, shared)
  return stored_inputs.array(read(plain.values, shared), plain.levels)
end

writers["named list"] = function(value, shared, depth)
  local list = writers.table(value, shared, depth)
  return { ["$"] = "named", names = getmetatable(value).names, values = list }
end

function readers.named(plain, shared)
  local names, list = check_names(plain.names, "names"), read(plain.values, shared)
  if getmetatable(check.table(list, "a named list")) or #list ~= #names then
    failure.raise("a named list has %d names and %d values", #names, #list)
  end
  return named.new(names, list)
end

writers["set of inputs"] = function(value, shared)
  if not shared[value] then
    shared[#shared + 1] = stored_inputs.export(value)
    shared[value] = #shared
  end
  return { ["$"] = "inputs", number = shared[value] }
end

function readers.inputs(plain, shared)
  return shared[check.integer(1, #shared)(plain.number, "the number of a set of inputs")]
end

local function read_fields(plain, shared)
  local fields = read(check.table(plain.fields, "the fields"), shared)
  if getmetatable(fields) then
    check.reject(fields, "the fields", "a plain table")
  end
  check.string(fields.title, "the title")
  return fields
end

function writers.model(m, shared, depth)
  if type(m) == "userdata" then -- a model's own handle
    return nil
  end
  local compiled = not m.remake and predictor.export(m)
    or failure.raise("save: only fitted models can be saved, and %s is not one", m.title)
  return { ["$"] = "model", predictor = compiled, fields = writers.table(m, shared, depth) }
end

function readers.model(plain, shared)
  local fields = read_fields(plain, shared)
  check.string(fields.output, "the output's name")
  predictor.kind(check.string(fields.kind, "the model's kind"))
  fields.handle = predictor.import(plain.predictor, inputs.check(fields.inputs, "the inputs"))
  return model.new(fields)
end

---What a later layer needs to add a type of its own.
values.types = {
  writers = writers,
  readers = readers,
  class_of = class_of,
  read_fields = read_fields,
}

---@param value Model|Indices
---@return table content
---@return table[] inputs every set of inputs in it
function values.export(value)
  local shared = {}
  local content = write(value, shared, 0)
  return content, lists.copy(shared)
end

---Raises an error if anything is damaged.
---@param content any
---@param all_inputs any
---@return Model|Indices
function values.import(content, all_inputs)
  check.choice { "model", "indices", "analyses" }(
    check.table(content, "the content")["$"],
    "the content"
  )
  return read(content, check.list(stored_inputs.import)(all_inputs, "inputs"))
end

return values
