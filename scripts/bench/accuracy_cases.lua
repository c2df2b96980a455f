-- Reads a folder of the accuracy benchmark. It uses public names only, so any version can run it.
--   NAME.csv        tables of one function, told apart by `table`: "small-1", "medium-1" and so on
--   truth.csv       function, input, first, total
--   errors.csv      function, size, and each peer's mean error; it may be missing
--   baseline.csv    what accuracy_baseline.lua prints; it may be missing, or be part of errors.csv
--   functions.csv   function, family, noise, floor, laws; without it, inputs are uniform on [0, 1]

---@class AccuracyCase one function at one size
---@field name string
---@field size string
---@field family string
---@field noisy boolean
---@field floor number a smaller error counts as this
---@field first number[]
---@field total number[]
---@field tables Table[]
---@field peers table<string, string> its row of errors.csv

---@param path string
---@return table<string, string>[] rows none if there is no such file
local function records(path)
  local file <close> = io.open(path)
  local rows, keys = {}, nil
  for line in (file and file:read("a") or ""):gmatch("[^\r\n]+") do
    local cells = {}
    for cell in (line .. ","):gmatch("([^,]*),") do
      table.insert(cells, cell)
      if keys then
        cells[keys[#cells]] = cell
      end
    end
    if keys then
      table.insert(rows, cells)
    end
    keys = keys or cells
  end
  return rows
end

---@param laws string? as "uniform 0 1;normal 0 2"
---@param count integer
---@return Inputs
local function inputs_of(laws, count)
  local listed, words = {}, (laws or ""):gmatch("(%a+) ([^;]*)")
  for position = 1, count do
    local family, rest = words()
    local numbers = {}
    for word in (rest or ""):gmatch("%S+") do
      table.insert(numbers, tonumber(word))
    end
    local given = family and dist[family](table.unpack(numbers)) or dist.uniform(0, 1)
    listed[position] = { "x" .. position, given }
  end
  return inputs(listed)
end

---@param path string
---@param given Inputs
---@return table<string, Table[]> tables by size
local function tables_in(path, given)
  local all, by_size = data.read(path), { small = {}, medium = {} }
  for size, tables in pairs(by_size) do
    while true do
      local rows, columns = {}, {}
      for row, label in ipairs(all.table:list()) do
        if label == size .. "-" .. #tables + 1 then
          table.insert(rows, row)
        end
      end
      if #rows == 0 then
        break
      end
      for position = 1, #given + 1 do
        local name = given.names[position] or "y"
        columns[position] = { name, all:column(name):take(array(rows)) }
      end
      table.insert(tables, data.new(columns, { y = "y", inputs = given }))
    end
  end
  return by_size
end

---@param folder string
---@return AccuracyCase[]
return function(folder)
  local names, truths, described, peers, cases = {}, {}, {}, {}, {}
  for _, row in ipairs(records(folder .. "/truth.csv")) do
    local name = row["function"]
    if not truths[name] then
      table.insert(names, name)
      truths[name] = { first = {}, total = {} }
    end
    table.insert(truths[name].first, tonumber(row.first))
    table.insert(truths[name].total, tonumber(row.total))
  end
  for _, row in ipairs(records(folder .. "/functions.csv")) do
    described[row["function"]] = row
  end
  for _, row in ipairs(records(folder .. "/errors.csv")) do
    peers[row["function"] .. row.size] = row
  end
  for _, row in ipairs(records(folder .. "/baseline.csv")) do
    local own = peers[row["function"] .. row.size] or {}
    own.sobolab, own.sobolab_score = row.sobolab, row.sobolab_score
    peers[row["function"] .. row.size] = own
  end
  for _, name in ipairs(names) do
    local own, truth = described[name] or {}, truths[name]
    local by_size = tables_in(("%s/%s.csv"):format(folder, name), inputs_of(own.laws, #truth.first))
    for _, size in ipairs { "small", "medium" } do
      local row = peers[name .. size] or {}
      table.insert(cases, {
        name = name,
        size = size,
        family = own.family or name,
        noisy = tonumber(own.noise or 0) > 0,
        floor = tonumber(own.floor or row.floor),
        first = truth.first,
        total = truth.total,
        tables = by_size[size],
        peers = row,
      })
    end
  end
  return cases
end
