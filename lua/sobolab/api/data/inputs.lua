local files = require "sobolab.base.files"
local inputs_file = require "sobolab.data.inputs_file"

---Reads declared inputs from a SALib parameter file, or from a Lua file (NAME.lua) that returns
---inputs{...}. Each line of a parameter file is `name a b [group] [distribution]`; triang may
---have three numbers, and truncnorm has four.
---@param path string
---@return Inputs
---@usage io.open("inputs.txt", "w"):write("load 10 2 NA norm\nwidth 1 2\n"):close()
---@usage data.inputs("inputs.txt")
return function(path)
  return inputs_file.read(files.path(path, "data.inputs: the path"))
end
