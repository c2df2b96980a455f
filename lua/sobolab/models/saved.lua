-- Files that hold a fitted model or a result. docs/files.md describes the format.
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local json = require "sobolab.base.json"
local model = require "sobolab.models.model"
require "sobolab.models.saved.uncertainty"
local text = require "sobolab.base.text"
local values = require "sobolab.models.saved.values"

local saved = {}

local FORMAT = 1
local MARK = "sobolab"
local MOST_MEGABYTES = 1000

---@param value Model|Indices
---@param path string
function saved.write(value, path)
  files.path(path, "save: the path")
  local content, inputs = values.export(value)
  local document = json.object(
    { "program", "format", "content", "inputs" },
    { program = MARK, format = FORMAT, content = content, inputs = inputs }
  )
  files.write(path, function(write)
    local size = 0
    json.write(document, function(piece)
      size = size + #piece
      if size >= MOST_MEGABYTES << 20 then
        failure.raise("save: %s would be over %d MB, too large to load", path, MOST_MEGABYTES)
      end
      write(piece)
    end)
    write("\n")
  end)
end

-- Printing reads most fields, so it finds now what would otherwise fail later.
local function rebuild(document)
  local value = values.import(document.content, document.inputs)
  tostring(value)
  return value
end

---@param path string
---@return Model|Indices
function saved.load(path)
  local source = files.read(files.path(path, "data.load: the path"), MOST_MEGABYTES)
  source = source:sub(1, 3) == "\u{feff}" and source:sub(4) or source
  local document = source:find("^%s*{") and json.decode(source, path) or {}
  if document.program ~= MARK then
    failure.raise("%s was not written by a model's or a result's :save()", path)
  elseif math.type(document.format) ~= "integer" or document.format < 1 then
    failure.raise("%s is damaged: it has no format version", path)
  elseif document.format > FORMAT then
    failure.raise(
      "%s is in format %d, from a newer Sobolab; this one reads up to format %d",
      path,
      document.format,
      FORMAT
    )
  end
  local sound, value = pcall(rebuild, document)
  if sound then
    return value
  elseif failure.is_external(value) then
    error(value, 0)
  end
  local cause = tostring(value):gsub("[^%s:]*%.lua:%d+: ", "")
  failure.raise("%s is damaged: %s", path, text.safe(cause))
end

local Model = {}

---Writes a fitted model to a JSON file, from which `data.load` gives the same predictions.
---@param path string
---@usage fit.mars(fn.ishigami():sample(100)):save("model.json")
function Model:save(path)
  saved.write(model.check(self, "save: self"), path)
end

saved.save = Model.save

return saved
