-- Gives the library its own copy of Lua's globals, so that a user is free to call a variable
-- `load`, `error`, `type` or `table`.
local environment = {
  public = {}, -- the public names, for users' code to see; public.lua sets them
}

local globals, loadfile, searchpath, type = _G, loadfile, package.searchpath, type
local package, assert = package, assert

local own = {}
for name, value in pairs(_G) do
  own[name] = value
end

-- `print` follows the user's, since the executable and the full screen both replace it.
local standard_print = print
own.print = nil
setmetatable(own, {
  __index = function(_, name)
    if name == "print" then
      return type(globals.print) == "function" and globals.print or standard_print
    end
  end,
})

local function search(module)
  local path = module:find("^sobolab%.") and searchpath(module, package.path)
  if path then
    return assert(loadfile(path, "t", own)), path
  end
end

---Loads the library's files in that environment from now on.
function environment.install()
  table.insert(package.searchers, 2, search)
end

return environment
