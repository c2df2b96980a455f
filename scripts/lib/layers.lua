-- Checks that the library's modules require each other in the order of their layers, and never in a
-- circle. Any string that names a module or a folder of them counts, wherever it stands.
--   lua5.4 scripts/lib/layers.lua lua

local LAYERS =
  { "base", "data", "models", "measures", "figure", "result", "analysis", "run", "ui", "api" }

local rank_of = { public = #LAYERS + 1 } -- public.lua joins the layers
for rank, layer in ipairs(LAYERS) do
  rank_of[layer] = rank
end

local root, problems = assert(arg[1], "name the folder that holds sobolab/"), {}

---@type string[], table<string, string>
local modules, sources = {}, {}
local listing <close> =
  assert(io.popen(("cd '%s' && find sobolab -name '*.lua' | sort"):format(root)))
for path in listing:lines() do
  local module = path:gsub("%.lua$", ""):gsub("/", ".")
  local file <close> = assert(io.open(root .. "/" .. path))
  table.insert(modules, module)
  sources[module] = ("\n" .. file:read("a")):gsub("\n%s*%-%-[^\n]*", "")
end

---@param module string
---@return string
local function layer_of(module)
  return module:match("^sobolab%.([^.]+)")
end

---@param name string of a module, or of a folder
---@return string[]
local function named_by(name)
  if sources[name] then
    return { name }
  end
  local inside = {}
  for _, module in ipairs(modules) do
    if module:sub(1, #name + 1) == name .. "." then
      table.insert(inside, module)
    end
  end
  return inside
end

---@type table<string, string[]>
local required = {}
for _, module in ipairs(modules) do
  required[module] = {}
  if not rank_of[layer_of(module)] then
    table.insert(problems, module .. " is in no layer")
  end
  for name in sources[module]:gmatch("[\"'](sobolab%.[%w_.]*[%w_])%.?[\"']") do
    local targets = named_by(name)
    table.move(targets, 1, #targets, #required[module] + 1, required[module])
    if not targets[1] and layer_of(name) ~= "bind" then
      table.insert(problems, ("%s requires %s, which does not exist"):format(module, name))
    elseif (rank_of[layer_of(name)] or 0) > (rank_of[layer_of(module)] or math.huge) then
      table.insert(problems, ("%s requires %s, from a later layer"):format(module, name))
    end
  end
end

local path, place_in_path, finished = {}, {}, {}

---Depth first; a module that is already on the path closes a circle.
---@param module string
local function visit(module)
  if place_in_path[module] then
    local circle = table.concat(path, " -> ", place_in_path[module])
    table.insert(problems, ("a circle: %s -> %s"):format(circle, module))
  elseif not finished[module] then
    table.insert(path, module)
    place_in_path[module] = #path
    for _, other in ipairs(required[module]) do
      visit(other)
    end
    table.remove(path)
    place_in_path[module], finished[module] = nil, true
  end
end

for _, module in ipairs(modules) do
  visit(module)
end
if not modules[1] then
  table.insert(problems, "there are no modules in " .. root)
end
for _, problem in ipairs(problems) do
  print(problem)
end
os.exit(#problems == 0)
