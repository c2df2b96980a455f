-- Naming an option in a message the way its reader would type it.
local option = {
  in_shell = false, -- set by a command that takes the reader's options as flags
  as_argument = false, -- set for a caller in Python or R
}

---@param name string
---@param value string|boolean
---@return string
function option.spell(name, value)
  if option.as_argument then
    return ("%s=%q"):format(name, value == true and "yes" or value or "no")
  elseif option.in_shell then
    return ("--%s %s"):format(name:gsub("_", "-"), value == true and "yes" or value or "no")
  end
  return ("{%s = %q}"):format(name, value)
end

return option
