-- A question: two readings of a table fit, and they would give different answers.
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local question = {}

---@class Answer
---@field meaning? string such as "peak is an input"
---@field options table<string, string> those of `analyze` that say so

---@class Question
---@field doubt string one sentence, without its full stop
---@field answers Answer[]
---@field outputs? string[] the columns to choose from, if it only asks for the outputs
---@field several? boolean all of those may be chosen

local MOST_ANSWERS, MOST_NAMED = 4, 6
question.MOST_ANSWERS = MOST_ANSWERS

---The shortest way to name the columns: "a:d" where four or more follow each other.
---@param runs Table
---@param names string[]
---@return string
function question.abbreviate(runs, names)
  local parts, first = {}, 1
  for last, name in ipairs(names) do
    local following = names[last + 1]
    if not following or runs.positions[following] ~= runs.positions[name] + 1 then
      local range = last - first > 2 and names[first] .. ":" .. name
      table.insert(parts, range or table.concat(names, ",", first, last))
      first = last + 1
    end
  end
  return table.concat(parts, ",")
end

---Of many rivals, those at the ends get a command, since that is where outputs stand.
---@param runs Table
---@param rivals string[] in the table's order
---@return Question
function question.which_output(runs, rivals)
  local listed = #rivals > MOST_NAMED and question.abbreviate(runs, rivals):gsub(",", ", ")
    or text.join(rivals)
  local shown = lists.filter(rivals, function(_, place)
    return place == 1 or place > #rivals - MOST_ANSWERS + 1
  end)
  return {
    doubt = ("the numbers do not tell which of %s is the output"):format(listed),
    outputs = rivals,
    answers = lists.map(shown, function(name)
      return { options = { y = name } }
    end),
  }
end

---@param runs Table
---@param outputs string[]
---@return Question
function question.which_outputs(runs, outputs)
  return {
    doubt = ("%s %s look like outputs"):format(
      text.join(outputs, 6),
      #outputs > 2 and "all" or "both"
    ),
    outputs = outputs,
    several = true,
    answers = {
      { meaning = "choose", options = { y = outputs[1] } },
      { meaning = "take all", options = { y = question.abbreviate(runs, outputs) } },
    },
  }
end

---@param options table<string, any>
---@return string[] keys in order
function question.keys(options)
  local keys = {}
  for key in pairs(options) do
    table.insert(keys, key)
  end
  table.sort(keys)
  return keys
end

---Raises the question for a caller in Lua, with the options for each answer.
---@param asked Question
function question.raise(asked)
  local choices = lists.map(asked.answers, function(answer)
    local fields = lists.map(question.keys(answer.options), function(key)
      return ("%s = %q"):format(key, answer.options[key])
    end)
    local options = "{" .. table.concat(fields, ", ") .. "}"
    if asked.several then
      return answer.meaning .. " with " .. options
    end
    return (answer.meaning and "if " .. answer.meaning .. ", give " or "give ") .. options
  end)
  failure.usage("%s; %s", asked.doubt, table.concat(choices, ", or "))
end

return question
