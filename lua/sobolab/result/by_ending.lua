-- Saving a result, or a set of them, in the form that the ending of the file's name asks for.
local files = require "sobolab.base.files"
local result = require "sobolab.measures.result"

local ENDINGS = {
  csv = "table",
  tsv = "table",
  html = "report",
  htm = "report",
  svg = "figure",
  pdf = "figure",
  png = "figure",
}

---@param found Indices|Results
---@param path string
---@return boolean saved false for any other ending, which means JSON
return function(found, path)
  local form = ENDINGS[files.path(path, "save: the path"):lower():match("%.(%a+)$")]
  local is_single = result.is(found)
  if form == "table" then
    found:table():save(path)
  elseif form == "report" then
    require("sobolab.result.report").html(is_single and { found } or found, path, found.source)
  elseif form == "figure" then
    local single = found --[[@as Indices]]
    local drawn = is_single and require("sobolab.result.figure").bars(single, {}) or found:plot()
    drawn:save(path)
  end
  return form ~= nil
end
