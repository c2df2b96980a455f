-- The methods of a result that write it. Each loads its writer on first use.
local result = require "sobolab.measures.result"

local Indices = {}

---Writes the result, by the ending of `path`: a report for .html, the table for .csv, the bars for
---.svg, .pdf or .png, and else JSON that `data.load` reads, with its surrogate if it has one.
---@param path string
---@usage sobol(fn.ishigami()):save("indices.json")
function Indices:save(path)
  if not require "sobolab.result.by_ending"(result.check(self, "save: self"), path) then
    require("sobolab.result.saving").write(self, path)
  end
end

---The measures as a table with a row for each input, to save or to plot.
---@return Table
---@usage morris(fn.ishigami()):table()
function Indices:table()
  return require("sobolab.result.csv").of_result(result.check(self, "table: self"))
end

---For an analysis: what runs at these rows would give. The table has the rows, the output's column
---with the ends of its interval in `_lo` and `_hi`, and `outside`, which is 1 for a row beyond
---those that were analysed.
---@param rows Table|table<string|integer, Array|number[]>
---@param options? {level?: number}
---@return Table
---@usage analyze(fn.ishigami():sample(60)):predict{x1 = {0, 9}, x2 = 1, x3 = 2}
function Indices:predict(rows, options)
  local entries = { result.check(self, "predict: self") }
  return require("sobolab.result.predictions").in_lua(entries, rows, options)
end

---@return string
function Indices:__tostring()
  return require("sobolab.result.text").of_result(self)
end

return Indices
