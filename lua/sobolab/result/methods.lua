-- The methods of a result that write it. Each loads its writer on first use.
local result = require "sobolab.measures.result"

local Indices = {}

---Writes the result to a JSON file that `data.load` reads, with its surrogate if it has one.
---@param path string
---@usage sobol(fn.ishigami()):save("indices.json")
function Indices:save(path)
  require("sobolab.result.saving").write(result.check(self, "save: self"), path)
end

---The measures as a table with a row for each input, to save or to plot.
---@return Table
---@usage morris(fn.ishigami()):table()
function Indices:table()
  return require("sobolab.result.csv").of_result(result.check(self, "table: self"))
end

---@return string
function Indices:__tostring()
  return require("sobolab.result.text").of_result(self)
end

return Indices
