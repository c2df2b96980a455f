---Explains a function, an object and its methods, or a name; searches for any other word; and with
---nothing lists every name. At the prompt, `?x` does the same.
---@param subject? any
---@usage help(dist.normal)
---@usage help "Model"
return function(subject)
  print(require("sobolab.ui.help").about(subject))
end
