-- Results in the file format of saved models. Loading this module adds their type to it.
local check = require "sobolab.base.check"
local named = require "sobolab.data.named"
local result = require "sobolab.measures.result"
local saved = require "sobolab.models.saved"
local types = require("sobolab.models.saved.values").types

local writers, readers, class_of, read_fields =
  types.writers, types.readers, types.class_of, types.read_fields
local check_names = check.list(check.string)

-- Lists with one value an input are kept apart, so that their names are not repeated.
writers["set of indices"] = function(s, shared, depth)
  local fields, by_input = {}, {}
  for key, value in next, s do
    if class_of(value) == "named list" and getmetatable(value).names == s.names then
      by_input[key] = writers.table(value, shared, depth)
    elseif key ~= "measures" then
      fields[key] = value
    end
  end
  return { ["$"] = "indices", by_input = by_input, fields = writers.table(fields, shared, depth) }
end

local function check_pair(pair, label)
  check_names(check.table(pair, label).names, label .. ".names")
  check.that(math.type, "a number")(pair.second, label .. ".second")
end

function readers.indices(plain, shared)
  local fields = read_fields(plain, shared)
  fields.names = check_names(fields.names, "names")
  fields.notes = check_names(fields.notes or {}, "notes")
  check.list(check_pair)(fields.pairs or {}, "pairs")
  for key, list in pairs(check.table(plain.by_input, "by_input")) do
    list = readers.named({ names = fields.names, values = list }, shared)
    fields[key] = named.new(fields.names, list)
  end
  local found = result.new(fields)
  check.table(found.measures[1] or found.probability and {}, "the first measure")
  for _, own in ipairs(found.measures) do
    check.list(check.that(math.type, "a number"))(own.value, own.key)
  end
  return found
end

local ANALYSES = { __name = "list of analyses" }

writers["list of analyses"] = function(list, shared, depth)
  return { ["$"] = "analyses", list = writers.table(list, shared, depth) }
end

function readers.analyses(plain, shared)
  local list = check.list(function(entry)
    return readers.indices(check.table(entry, "an analysis"), shared)
  end)(plain.list, "the analyses")
  result.check(list[1], "the first analysis")
  return list
end

---One analysis is saved as itself, and several as a list.
---@param all Indices[]
---@param path string
local function write_all(all, path)
  saved.write(#all == 1 and all[1] or setmetatable(table.move(all, 1, #all, 1, {}), ANALYSES), path)
end

return { write = saved.write, write_all = write_all, load = saved.load }
