-- Saltelli designs that stack whole matrices in other orders than R's: Dakota's A, B and each B[A],
-- and sensobol's, with a further matrix for each pair or triple of inputs.
local arrays = require "sobolab.bind.array"
local lists = require "sobolab.base.lists"

local FEWEST_BLOCKS, LEAST_DIFFERING = 4, 0.5

---@param column Array
---@param blocks integer
---@param section integer from 0
---@return Array
local function section_of(column, blocks, section)
  return column:slice(section * blocks + 1, (section + 1) * blocks)
end

---For each matrix after A and B, the inputs that it takes from B, as a key such as "1 3".
---@param columns Array[]
---@param varying integer[]
---@param blocks integer
---@return string[]? nil if some column of it is from neither
local function sources(columns, varying, blocks)
  local from_b = {}
  for place, input in ipairs(varying) do
    local column = columns[input]
    if column[2 * blocks + 1] ~= column[1] and column[2 * blocks + 1] ~= column[blocks + 1] then
      return nil
    end
    local a, b = section_of(column, blocks, 0), section_of(column, blocks, 1)
    if a:ne(b):mean() < LEAST_DIFFERING then
      return nil
    end
    for section = 2, #column // blocks - 1 do
      local own = section_of(column, blocks, section)
      from_b[section - 1] = from_b[section - 1] or {}
      if own:ne(b):sum() == 0 then
        table.insert(from_b[section - 1], place)
      elseif own:ne(a):sum() > 0 then
        return nil
      end
    end
  end
  return lists.map(from_b, function(places)
    return table.concat(places, " ")
  end)
end

---The sections that take these sets of inputs from B, or with `mirrored` from A.
---@param keys table<string, integer> each matrix's place after A and B
---@param sets integer[][]
---@param count integer of the inputs
---@param mirrored boolean
---@return integer[]? nil unless all are there
local function sections_for(keys, sets, count, mirrored)
  local found = {}
  for position, set in ipairs(sets) do
    local from_b = lists.filter(lists.up_to(count), function(place)
      return (lists.find(set, place) ~= nil) ~= mirrored
    end)
    local place = keys[table.concat(from_b, " ")]
    if not place then
      return nil
    end
    found[position] = place + 1
  end
  return found
end

---@param sections integer[]
---@param blocks integer
---@return Array rows of those sections, one after another
local function rows_of(sections, blocks)
  local parts = lists.map(sections, function(section)
    return arrays.steps(blocks, section * blocks + 1, 1)
  end)
  return parts[1]:concat(table.unpack(parts, 2))
end

---@param columns Array[]
---@param varying integer[]
---@param blocks integer
---@return table? structure without its groups
local function read(columns, varying, blocks)
  local listed, count = sources(columns, varying, blocks), #varying
  if not listed then
    return nil
  end
  local keys, singles, pairs_of = lists.positions(listed), {}, {}
  for a = 1, count do
    singles[a] = { a }
    for b = a + 1, #listed > count and count or 0 do
      table.insert(pairs_of, { a, b })
    end
  end
  local from_a, from_b =
    sections_for(keys, singles, count, false), sections_for(keys, singles, count, true)
  if not (from_a or from_b) then
    return nil
  end
  local base, second =
    from_a and { 0, 1 } or { 1, 0 }, from_a ~= nil and from_b ~= nil and #listed >= 2 * count
  local sections = lists.concat(base, from_a or from_b, second and from_b or nil)
  local paired = not second and pairs_of[1] and sections_for(keys, pairs_of, count, not from_a)
  return {
    layout = "stacked",
    second = second,
    blocks = blocks,
    block_size = #sections,
    strays = 0,
    block = arrays.steps(#columns[1], 0, 1) % blocks + 1,
    positions = rows_of(sections, blocks),
    pair_positions = paired and rows_of(lists.concat(base, paired), blocks) or nil,
  }
end

---No run may have been dropped, and each input is its own group.
---@param columns Array[]
---@return table? structure as sobolab.bind.designs gives it
---@return integer[]? of_input
return function(columns)
  local rows, varying, of_input = #columns[1], {}, {}
  for input, column in ipairs(columns) do
    local head = column:slice(1, 1000)
    if head:ne(head[1]):sum() > 0 then
      table.insert(varying, input)
    end
    of_input[input] = varying[#varying] == input and #varying or 0
  end
  local count = #varying
  local most = count > 1 and math.min(rows // FEWEST_BLOCKS, 2 + count * count * count) or 0
  for matrices = count + 2, most do
    local found = rows % matrices == 0 and read(columns, varying, rows // matrices)
    if found then
      return found, of_input
    end
  end
end
