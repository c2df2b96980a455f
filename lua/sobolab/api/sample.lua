local check = require "sobolab.base.check"
local designs = require "sobolab.data.designs"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local model = require "sobolab.models.model"
local tables = require "sobolab.data.table"

local checkers = { skip = check.integer(0, 1 << 31), extend = tables.check }
for key, checker in pairs(designs.options) do
  checkers[key] = checker
end

local function with_outputs(f, rows)
  if f.tabulate then -- a program, which may have several outputs and failed runs
    return f:tabulate(rows)
  end
  local names, columns = { table.unpack(rows.names) }, { table.unpack(rows.columns) }
  names[#names + 1], columns[#names + 1] = f.output, model.evaluate_finite(f, rows.columns)
  return tables.new(names, columns, { inputs = f.inputs, y = { f.output } })
end

---A design of `n` runs, rounded down to whole Saltelli or Morris blocks. Given a model in place of
---inputs, it has the outputs too, without noise.
---
---`design` is "sobol" (the default), "lhs", "random", "saltelli" or "morris". With the same `seed`,
---a larger `n` keeps the rows of a smaller one, except in a Latin hypercube. `skip` leaves out that
---many of the first runs. `extend` is a table of the runs so far: it is checked against the design,
---and only the further runs are returned; that fills in a Latin hypercube too. `second` keeps a
---Saltelli design's second-order runs (true). `levels` is a Morris design's grid (4).
---@param source Inputs|Model
---@param n integer
---@param options? {design?: "sobol"|"lhs"|"random"|"saltelli"|"morris", seed?: integer,
---skip?: integer, extend?: Table, second?: boolean, levels?: integer}
---@return Table
---@usage sample(fn.ishigami().inputs, 64, {seed = 1})
---@usage sobol(sample(fn.ishigami(), 8192, {design = "saltelli"}), {method = "saltelli"})
return function(source, n, options)
  local f = model.is(source) and source or nil
  local given = f and f.inputs
    or inputs.check(source, "sample: the first argument, unless a model,")
  n = check.integer(1, 1 << 31)(n, "sample: n")
  options = check.options(options, checkers, "sample")
  local design = designs.new(given, options)
  local skip, last = design:span(n, options.skip)
  if options.extend and options.skip then
    failure.raise("sample: give extend or skip, not both")
  elseif options.extend and not options.seed and design.kind ~= "lhs" then
    failure.raise("sample: to extend a design, give the seed that made it")
  end
  local rows = options.extend and design:after(options.extend, last) or design:rows(skip, last)
  return f and with_outputs(f, rows) or rows
end
