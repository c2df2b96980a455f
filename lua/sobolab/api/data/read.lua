local check = require "sobolab.base.check"
local files = require "sobolab.base.files"
local reader = require "sobolab.data.table.reader"

---Reads a table from a text file, or standard input ("-"). The separator, decimal mark, header,
---titles and units are found from the file; `separator`, `decimal` and `header` overrule that.
---`missing` lists more words or numbers that mean a missing value, and `categories` names columns
---to read as categories though they hold numbers. `outputs` is a second file, with the outputs of
---the same runs. `y` names the outputs, `x` the inputs and `skip` what is neither; by default they
---are found from the values. `inputs` declares the inputs' distributions, or names their file.
---@param path string
---@param options? {y?: Columns, x?: Columns, skip?: Columns, inputs?: Inputs|string,
---outputs?: string, categories?: Columns, missing?: (string|number)[], separator?: string,
---decimal?: "point"|"comma", header?: boolean}
---@return Table
---@usage fn.ishigami():sample(5):save("runs.csv")
---@usage data.read("runs.csv", {y = "y"})
return function(path, options)
  files.path(path, "data.read: the path")
  return reader.read(path, check.options(options, reader.options, "data.read"))
end
