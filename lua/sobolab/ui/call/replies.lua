-- What `sobolab call` replies, for each command that it runs.
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local lists = require "sobolab.base.lists"
local markup = require "sobolab.base.markup"
local question = require "sobolab.analysis.interpret.question"
local spelling = require "sobolab.data.table.option"
local text = require "sobolab.base.text"

local replies = {}

local LARGEST_FIGURE_MEGABYTES = 64

---@param rows Table
---@return {name: string, values: any}[]
local function columns_of(rows)
  return lists.map(rows.names, function(name, position)
    return { name = name, values = rows.columns[position] }
  end)
end

---@param asked Question
---@return table reply
local function question_reply(asked)
  local choices = lists.map(asked.answers, function(answer)
    local given = lists.map(question.keys(answer.options), function(key)
      return spelling.spell(key, answer.options[key])
    end)
    local condition = answer.meaning and (asked.several and "to %s, " or "if %s, ")
    return (condition or ""):format(answer.meaning) .. "give " .. table.concat(given, ", ")
  end)
  return {
    error = text.safe(asked.doubt .. "; " .. table.concat(choices, "; or ")),
    answers = lists.map(asked.answers, function(answer)
      return answer.options
    end),
  }
end

---The rows of `--format csv`, with each input's status and direction.
---@param all Results
---@return table[] columns
local function indices_of(all)
  local columns = columns_of(all:table())
  for _, field in ipairs { "status", "direction" } do
    local values = {}
    for _, entry in ipairs(lists.concat(all, all.summaries)) do
      for position = 1, #entry.names do
        table.insert(values, entry[field] and entry[field][position] or 0 / 0)
      end
    end
    lists.extend(columns, all[1][field] and { { name = field, values = values } } or {})
  end
  return columns
end

---Those of each analysis, behind its title if there are several.
---@param all Results
---@param of fun(entry: Indices|Unanalysed): string[]?
---@return string[]
local function sentences(all, of)
  local found = {}
  for _, entry in ipairs(all.entries) do
    for _, sentence in ipairs(of(entry) or {}) do
      table.insert(found, (#all.entries > 1 and entry.title .. ": " or "") .. sentence)
    end
  end
  return found
end

---The text of the result and its figure, as a piece of a page.
---@param all Results
---@param path string
local function write_notebook(all, path)
  all:plot():save(path .. ".svg")
  local figure = files.read(path .. ".svg", LARGEST_FIGURE_MEGABYTES):gsub("[^%w./=:-]", function(c)
    return ("%%%02X"):format(c:byte())
  end)
  local page = '<pre>%s</pre>\n<img alt="The indices" src="data:image/svg+xml,%s"/>\n'
  files.write(path, page:format(tostring(all):gsub("[^\n]+", markup.escape), figure))
end

---Each file, or else NAME.error with the cause.
---@param command table
---@param all Results
---@param folder string
local function write_extras(command, all, folder)
  for name, write in pairs {
    ["fit.json"] = function(path)
      command.write_files(all, { save = path })
    end,
    ["report.html"] = function(path)
      command.write_files(all, { report = path })
    end,
    ["notebook.html"] = function(path)
      write_notebook(all, path)
    end,
  } do
    local written, caught = failure.try(write, folder .. "/" .. name)
    if not written then
      files.write(("%s/%s.error"):format(folder, name), caught.message)
    end
  end
end

---@param command table
---@param options table
---@param asked Request
---@return table reply
---@return function? finish
function replies.analyze(command, options, asked)
  local all, doubt = command.results(options, asked.operands)
  if not all then
    return question_reply(doubt)
  end
  command.write_files(all, options)
  local reply = { columns = indices_of(all), text = tostring(all) }
  reply.verdict = sentences(all, function(entry)
    return entry.verdict
  end)
  reply.remarks = lists.concat(sentences(all, function(entry)
    return entry.notes or { "Not analysed: " .. entry.failure .. "." }
  end), all.table_notes)
  reply.json = require "sobolab.result.json"(all)
  return reply, asked.folder and function()
    write_extras(command, all, asked.folder)
  end
end

---@param command table
---@param options table
---@param asked Request
---@return table reply
function replies.predict(command, options, asked)
  local rows, notes = command.rows(options, asked.operands)
  return { columns = columns_of(rows), notes = lists.map(notes, text.safe) }
end

replies.sample = replies.predict

return replies
