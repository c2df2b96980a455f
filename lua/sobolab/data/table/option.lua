-- Naming an option in a message the way its reader would type it: in Lua, or in the shell.
local option = {
  in_shell = false, -- set by a command that takes the reader's options as flags
}

---@param name string
---@param value string|boolean
---@return string
function option.spell(name, value)
  if option.in_shell then
    return ("--%s %s"):format(name:gsub("_", "-"), value == true and "yes" or value or "no")
  end
  return ("{%s = %q}"):format(name, value)
end

return option
