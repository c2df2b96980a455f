-- Failed runs that were written as a number, such as -999 or 1e30, or marked in a status column.
-- A floor or a ceiling is reached by degrees, and a zero is an ordinary outcome: those are data.
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local names_say = require "sobolab.analysis.interpret.names"
local option = require "sobolab.data.table.option"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local failure_codes = {}

---@class FailureCode
---@field column string
---@field code number
---@field rows Array 1 where it stands
---@field certainty "sure"|"if an output"|"ask"

local FEW_VALUES, LOOKED_AT = 12, 5000
local COMMON_CODES = { -1, -999, -9999 } -- these are looked for inside a column's range too

---@param value number
---@return boolean
local function is_all_nines(value)
  return ("%.15g"):format(math.abs(value)):find("^99+%.?9*$") ~= nil
end

---@param value number
---@return boolean
local function is_round(value)
  return value ~= 0 and tonumber(("%.1g"):format(value)) == value
end

---@class CodeStanding how a value stands beside the rest of its column
---@field rows Array 1 where it is
---@field count number
---@field gap number its distance from the rest, over their range
---@field size number over the largest of the rest
---@field is_continuous boolean the rest are not whole numbers
---@field has_few boolean the rest take few values
---@field is_only_negative boolean

---@param column Array finite where it is not missing
---@param code number
---@return CodeStanding? nil if it is not there, or the rest are all equal
local function standing_of(column, code)
  local rows = column:eq(code):missing():where(0, column:eq(code))
  local rest = column:filter(1 - rows):filter(1 - column:filter(1 - rows):missing())
  if rows:sum() == 0 or #rest == 0 or rest:min() == rest:max() then
    return nil
  end
  local head, low, high = rest:slice(1, LOOKED_AT), rest:min(), rest:max()
  return {
    rows = rows,
    count = rows:sum(),
    gap = math.max(low - code, code - high, 0) / (high - low),
    size = math.abs(code) / math.max(math.abs(low), math.abs(high)),
    is_continuous = head:ne(head:floor()):mean() > 0.9,
    has_few = select(2, units.number { head }) <= FEW_VALUES,
    is_only_negative = code < 0 and low >= 0,
  }
end

---@param code number
---@param standing CodeStanding
---@return "sure"|"if an output"|"ask"|"with others"|nil
local function certainty_of(code, standing)
  local is_apart = standing.gap > 0.1 or standing.is_only_negative
  local is_atom = standing.is_continuous and standing.count > 1
  local is_marker = is_all_nines(code) and (is_apart or is_atom and code < 0 and standing.gap == 0)
    or standing.size > 1e6 and math.abs(code) >= 1e9
  if is_marker then
    return standing.has_few and "if an output" or "sure"
  elseif standing.has_few then
    return nil
  elseif code == -1 and is_apart or is_round(code) and standing.gap > 3 and standing.count > 1 then
    return "ask"
  elseif code == -1 and is_atom then
    return "with others"
  end
end

---@param name string
---@param column Array
---@return FailureCode[]
local function in_column(name, column)
  local finite = column + (column - column)
  local low, high, found, tried = finite:min(), finite:max(), {}, {}
  for _, code in ipairs(lists.concat({ low, high }, COMMON_CODES)) do
    local is_suspect = code >= low
      and code <= high
      and not tried[code]
      and (is_round(code) or is_all_nines(code) or math.abs(code) >= 1e9)
    local standing = is_suspect and standing_of(finite, code)
    local certainty = standing and certainty_of(code, standing)
    if standing and certainty then
      table.insert(
        found,
        { column = name, code = code, rows = standing.rows, certainty = certainty }
      )
      found[#found].is_floor = code == low and certainty == "with others"
    end
    if is_suspect then
      tried[code] = true
    end
  end
  return found
end

---A -1 in several columns at once is a code, unless it is a floor in every one.
---@param found table[]
---@return FailureCode[]
local function settle_together(found)
  local alike = {}
  for _, entry in ipairs(found) do
    if entry.code == -1 then
      local key = table.concat(entry.rows:which():slice(1, 50):list(), " ")
      alike[key] = lists.concat(alike[key], { entry })
    end
  end
  for _, entries in pairs(alike) do
    local beyond_floors = lists.filter(entries, function(entry)
      return not entry.is_floor
    end)
    for _, entry in ipairs(entries[2] and beyond_floors[1] and entries or {}) do
      entry.certainty = "sure"
    end
  end
  return lists.filter(found, function(entry)
    return entry.certainty ~= "with others"
  end)
end

---@param runs Table
---@param declared? string[] the user's codes and status words; "none" for no codes at all
---@return FailureCode[]
function failure_codes.find(runs, declared)
  local found, left_alone = {}, lists.set(lists.concat(runs.declared.x, runs.declared.skip))
  for position, name in ipairs(runs.names) do
    local column = runs.columns[position]
    if not (left_alone[name] or column:levels()) then
      for _, word in ipairs(declared or {}) do
        local code = tonumber(word)
        local standing = code and standing_of(column, code)
        if standing then
          table.insert(
            found,
            { column = name, code = code, rows = standing.rows, certainty = "if an output" }
          )
        end
      end
      lists.extend(found, not declared and in_column(name, column) or {})
    end
    job.checkpoint()
  end
  return declared and found or settle_together(found)
end

---@param runs Table
---@param codes FailureCode[]
---@return Table runs with those values missing
function failure_codes.blanked(runs, codes)
  local changed = {}
  for _, entry in ipairs(codes) do
    changed[entry.column] =
      entry.rows:where(0 / 0, changed[entry.column] or runs:column(entry.column))
  end
  return codes[1] and runs:with(changed) or runs
end

---@param codes FailureCode[]
---@return string[]
local function describe(codes)
  local order, columns_of, rows_of = {}, {}, {}
  for _, entry in ipairs(codes) do
    if not columns_of[entry.code] then
      table.insert(order, entry.code)
    end
    columns_of[entry.code] = lists.concat(columns_of[entry.code], { entry.column })
    rows_of[entry.code] = entry.rows:max(rows_of[entry.code] or 0)
  end
  return lists.map(order, function(code)
    return ("%s in %s marks a failed run or a missing value, in %s. If it is a true value, \z
      give %s."):format(
      text.number(code, 8),
      text.join(columns_of[code], 6),
      text.count(rows_of[code]:sum(), "row"),
      option.spell("failed", "none")
    )
  end)
end

---@param word string
---@param doubt string
---@return Question
local function ask(word, doubt)
  return {
    doubt = doubt,
    answers = {
      { meaning = "those runs failed", options = { failed = word } },
      { meaning = "they are true values", options = { failed = "none" } },
    },
  }
end

---Whether the output's values in these rows all lie to one side of the others, as when "fail" says
---that a part broke, and not that a run did.
---@param y Array
---@param rows Array
---@return boolean
local function is_verdict_on(y, rows)
  local inside, outside = y:filter(rows), y:filter(1 - rows)
  return inside:min() < inside:max()
    and (inside:min() > outside:max() or inside:max() < outside:min())
end

---Runs whose status says that they failed, and that have an output all the same.
---@param runs Table
---@param outputs string[]
---@param declared? string[]
---@param notes string[]
---@return Table
---@return Question?
local function by_status(runs, outputs, declared, notes)
  for _, name in ipairs(lists.filter(runs.names, names_say.is_status)) do
    local status, y = runs:column(name), runs:column(outputs[1])
    for _, level in
      ipairs(not y:levels() and not lists.find(outputs, name) and status:levels() or {})
    do
      local rows = status:missing():where(0, status:eq(level))
      local count = y:filter(rows):count()
      if lists.find(declared or {}, level) then
        runs = failure_codes.blanked(
          runs,
          lists.map(outputs, function(output)
            return { column = output, rows = rows }
          end)
        )
        table.insert(notes, ("The runs whose %s is %s count as failed."):format(name, level))
      elseif
        not declared
        and names_say.means_failure(level)
        and count > 0
        and not is_verdict_on(y, rows)
      then
        local doubt = "%s is %s in %s that still have a value of %s"
        return runs, ask(level, doubt:format(name, level, text.count(count, "run"), outputs[1]))
      end
    end
  end
  return runs
end

---Once the roles are known: blanks the codes that count.
---@param runs Table
---@param codes FailureCode[]
---@param roles Roles
---@param declared? string[]
---@param notes string[] gains a sentence for each code
---@return Table
---@return Question?
function failure_codes.apply(runs, codes, roles, declared, notes)
  local is_output, is_input = lists.set(roles.y), lists.set(roles.x)
  local counted = lists.filter(codes, function(entry)
    return is_output[entry.column] or is_input[entry.column] and entry.certainty == "sure"
  end)
  for _, entry in ipairs(counted) do
    if entry.certainty == "ask" then
      local code = text.exact_number(entry.code)
      local doubt =
        "%s is %s in %s, far from its other values, which may be a code for a failed run"
      return runs, ask(code, doubt:format(entry.column, code, text.count(entry.rows:sum(), "row")))
    end
  end
  lists.extend(notes, describe(counted))
  return by_status(failure_codes.blanked(runs, counted), roles.y, declared, notes)
end

return failure_codes
