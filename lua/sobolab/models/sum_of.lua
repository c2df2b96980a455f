---The sum of several arrays of one length, value by value.
---@param list Array[] at least one
---@return Array
return function(list)
  local sum = list[1]
  for position = 2, #list do
    sum = sum + list[position]
  end
  return sum
end
