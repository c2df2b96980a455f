local check = require "sobolab.base.check"
local files = require "sobolab.base.files"
local reader = require "sobolab.data.table.reader"

---Reads a table from a file, or standard input ("-"): text, which may be compressed, an .xlsx
---workbook or a .npy array. `sheet` names a workbook's sheet, and `encoding` that of text which is
---not UTF-8. The separator, decimal mark, header, titles and units are found from the file;
---`separator`, `decimal` and `header` overrule that, and `verbatim` takes plain CSV as it stands.
---`missing` lists more words or numbers that mean a missing value, and `categories` names columns
---to read as categories though they hold numbers. `outputs` is a second file, with the outputs of
---the same runs, and `outputs_sheet` its sheet. `y` names the outputs, `x` the inputs and `skip`
---what is neither; by default they are found from the values. `inputs` declares the inputs'
---distributions, or names their file.
---@param path string
---@param options? {y?: Columns, x?: Columns, skip?: Columns, inputs?: Inputs|string,
---outputs?: string, categories?: Columns, missing?: (string|number)[], separator?: string,
---decimal?: "point"|"comma", header?: boolean, sheet?: string|integer, encoding?: string,
---outputs_sheet?: string|integer, verbatim?: boolean}
---@return Table
---@usage fn.ishigami():sample(5):save("runs.csv")
---@usage data.read("runs.csv", {y = "y"})
return function(path, options)
  files.path(path, "data.read: the path")
  return reader.read(path, check.options(options, reader.options, "data.read"))
end
