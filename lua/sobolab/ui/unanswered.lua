-- A question that nobody is there to answer ends the command, with a command line for each answer.
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local question = require "sobolab.analysis.interpret.question"
local shell_words = require "sobolab.base.shell_words"

---@param options table<string, string>
---@return string[]
local function words_of(options)
  local words = {}
  for _, key in ipairs(question.keys(options)) do
    lists.extend(words, { (#key > 1 and "--" or "-") .. key:gsub("_", "-"), options[key] })
  end
  return words
end

---@param asked Question
---@param words string[] the command line
return function(asked, words)
  local lines = {}
  for _, answer in ipairs(asked.several and { asked.answers[2] } or asked.answers) do
    if answer.meaning and not asked.outputs then
      table.insert(lines, ("If %s:"):format(answer.meaning))
    end
    table.insert(
      lines,
      "  sobolab " .. shell_words.join(lists.concat(words, words_of(answer.options)))
    )
  end
  local advice = asked.several and "; name one with -y, or analyse them all:"
    or asked.outputs and "; name it with -y:"
    or "."
  failure.usage("%s%s\n%s", asked.doubt, advice, table.concat(lines, "\n"))
end
