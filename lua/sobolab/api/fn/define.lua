local check = require "sobolab.base.check"
local functions = require "sobolab.models.functions"
local inputs = require "sobolab.data.inputs"
local lua_function = require "sobolab.models.lua_function"

local checkers = {
  inputs = inputs.check,
  eval = check.callback,
  block = check.boolean,
  params = functions.parameters,
  noise = functions.noise,
  title = check.string,
  output = check.string,
}

local function make(options)
  local f = functions.new {
    kind = "function",
    title = options.title or "Lua function",
    inputs = options.inputs,
    output = options.output,
    params = options.params,
    noise = options.noise,
    remake = functions.remaker(make, options, options.inputs),
  }
  f.evaluate = lua_function.evaluator(f, options.eval, options.block)
  return f
end

---A model from a Lua function, `eval`, which takes one value for each of the `inputs`, in order,
---and returns a number. A category arrives as a string. With `block` (false) it takes and returns
---arrays instead, which is much faster. If there are `params`, their table is one more argument.
---`noise` is the sd that `sample` adds (0); `title` is for headings, and `output` names y.
---@param options {inputs: Inputs, eval: function, block?: boolean,
---params?: table<string, number|number[]>, noise?: number, title?: string, output?: string}
---@return Model
---@usage fn.define{inputs = inputs{{"r", dist.uniform(1, 2)}}, eval = function(r) return r^2 end}
return function(options)
  options = check.options(options, checkers, "fn.define")
  inputs.check(options.inputs, "fn.define: inputs")
  check.callback(options.eval, "fn.define: eval")
  options.params = options.params or {}
  return make(options)
end
