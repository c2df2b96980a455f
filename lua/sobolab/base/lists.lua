-- What Lua's table library lacks for lists. Only `extend` changes its argument.
local lists = {}

---A plain list of the same items, or of the first `count`.
---@generic T
---@param list T[]
---@param count? integer
---@return T[]
function lists.copy(list, count)
  return table.move(list, 1, count or #list, 1, {})
end

---Adds `more` at the end of `list`.
---@generic T
---@param list T[]
---@param more T[]
---@return T[] list
function lists.extend(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---A new list of the items of each in turn. A nil counts as empty.
---@generic T
---@param ... T[]?
---@return T[]
function lists.concat(...)
  local joined = {}
  for position = 1, select("#", ...) do
    lists.extend(joined, select(position, ...) or {})
  end
  return joined
end

---@param count integer
---@return integer[] numbers from 1 to `count`
function lists.up_to(count)
  local numbers = {}
  for number = 1, count do
    numbers[number] = number
  end
  return numbers
end

---@param list any[]
---@param wanted any
---@return integer? position of the first item that equals `wanted`
function lists.find(list, wanted)
  for position, item in ipairs(list) do
    if item == wanted then
      return position
    end
  end
end

---Each item's position; the last, if it is repeated.
---@generic T
---@param list T[]
---@return table<T, integer>
function lists.positions(list)
  local positions = {}
  for position, item in ipairs(list) do
    positions[item] = position
  end
  return positions
end

---@generic T
---@param list? T[]
---@return table<T, true>
function lists.set(list)
  local members = {}
  for _, item in ipairs(list or {}) do
    members[item] = true
  end
  return members
end

---@generic T, U
---@param list T[]
---@param change fun(item: T, position: integer): U
---@return U[]
function lists.map(list, change)
  local changed = {}
  for position, item in ipairs(list) do
    changed[position] = change(item, position)
  end
  return changed
end

---The items that pass a test, in order.
---@generic T
---@param list T[]
---@param test fun(item: T, position: integer): any
---@return T[]
function lists.filter(list, test)
  local kept = {}
  for position, item in ipairs(list) do
    if test(item, position) then
      kept[#kept + 1] = item
    end
  end
  return kept
end

---@generic T
---@param list T[]
---@param test fun(item: T): any
---@return boolean
function lists.any(list, test)
  for _, item in ipairs(list) do
    if test(item) then
      return true
    end
  end
  return false
end

---The items in rising order of their keys; equal ones keep their order.
---@generic T
---@param list T[]
---@param key fun(item: T): number
---@return T[]
function lists.sorted_by(list, key)
  local keys, order = lists.map(list, key), lists.up_to(#list)
  table.sort(order, function(a, b)
    return keys[a] < keys[b] or keys[a] == keys[b] and a < b
  end)
  return lists.map(order, function(position)
    return list[position]
  end)
end

return lists
