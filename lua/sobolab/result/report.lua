-- Results as one self-contained web page.
local answers = require "sobolab.result.answers"
local cells = require "sobolab.result.cells"
local compare = require "sobolab.result.compare"
local figure = require "sobolab.figure.figure"
local files = require "sobolab.base.files"
local illustrations = require "sobolab.result.illustrations"
local lists = require "sobolab.base.lists"
local markup = require "sobolab.base.markup"
local of_indices = require "sobolab.result.figure"
local spaced = require "sobolab.models.spaced"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local report = {}

local escape = markup.escape
local MOST_ILLUSTRATED = 12 -- outputs that get figures on the page
local MOST_COMPARED = 8 -- inputs

local STYLE = [[
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 60rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1, h2 { line-height: 1.2 } h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
.facts, .notes, figcaption, footer, .interval { color: #666 }
.verdict { background: #f1f7fb; border-left: 4px solid #0072b2; padding: .8rem 1rem .8rem 2rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1rem 0 }
th, td { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #eee }
thead th { border-bottom: 1px solid #999 } th:first-child { text-align: left }
tbody th { font-weight: normal } td { white-space: nowrap }
.wide { overflow-x: auto } thead th { overflow-wrap: normal } tbody th { min-width: 5rem }
.words th, .words td { text-align: left } .words td:nth-child(2) { white-space: normal }
details { border-bottom: 1px solid #eee; padding: .3rem 0 } summary { cursor: pointer }
pre { background: #f6f6f6; padding: .6rem 1rem; white-space: pre-wrap }
figure { margin: 2rem 0; break-inside: avoid }
svg { max-width: 100%; height: auto; vertical-align: top }
figcaption, footer { font-size: .9rem } footer { margin-top: 3rem }
]]

local TABLE =
  '<div class="%s"><table><thead><tr>%s</tr></thead><tbody>\n%s</tr>\n</tbody></table></div>\n'
local FIGURE = "<figure>%s<figcaption>%s</figcaption></figure>\n"
local SECTION = "<h2>What drives %s</h2>\n%s"
local FOLDED = "<details><summary>What drives %s</summary>\n%s</details>\n"
local UNILLUSTRATED = ("Only %d outputs have figures here. For those of this one, analyse it \z
  alone."):format(MOST_ILLUSTRATED)

-- Cairo numbers the parts of each image from 1, and a page's ids must differ.
local function inline(image, number)
  local size = { dpi = 150, width = image.width, height = image.height }
  local svg = figure.image(image.figure, "svg", size):gsub("^<%?xml.-%?>%s*", "")
  local shapes, words = svg:match("^(.-)(<g font%-family.*)$")
  for _, lead in ipairs { ' id="', "url%(#", 'href="#' } do
    shapes = shapes:gsub(lead, "%0f" .. number .. "-")
  end
  return shapes .. words
end

---@return fun(illustration: Illustration): string markup for one page
local function illustrator()
  local count = 0
  return function(illustration)
    local images = lists.map(illustration.images, function(image)
      count = count + 1
      return inline(image, count)
    end)
    return FIGURE:format(table.concat(images), escape(illustration.caption))
  end
end

local function measures_table(result, measures)
  local order, head, rows = result:ranking(), { "<th>Input</th>" }, {}
  for rank, position in ipairs(order) do
    rows[rank] = "<tr><th>" .. escape(result.names[position]) .. "</th>"
  end
  local shown = { measures = measures, level = result.level }
  for _, column in ipairs(cells.columns(shown, order, { brief = false, dash = " – " })) do
    local class = column.is_interval and ' class="interval"' or ""
    local heading = escape((column.heading:gsub("^%l", string.upper)))
    table.insert(head, ("<th%s>%s</th>"):format(class, heading))
    for rank, cell in ipairs(column.cells) do
      rows[rank] = rows[rank] .. ("<td%s>%s</td>"):format(class, cell)
    end
  end
  return TABLE:format("wide", table.concat(head), table.concat(rows, "</tr>\n"))
end

---@param result Indices
---@return string tables one for each family of measures
local function share_table(result)
  local tables, family = {}, {}
  for position, own in ipairs(result.measures) do
    local following = result.measures[position + 1]
    table.insert(family, own)
    if not following or following.family ~= own.family then
      table.insert(tables, measures_table(result, family))
      family = {}
    end
  end
  return table.concat(tables)
end

local function bullets(class, sentences)
  local items = {}
  for position, sentence in ipairs(sentences or {}) do
    items[position] = "<li>" .. escape(sentence) .. "</li>\n"
  end
  return items[1] and ('<ul class="%s">\n%s</ul>\n'):format(class, table.concat(items)) or ""
end

local function facts(result)
  local known = { result.rows and text.count(result.rows, "row") }
  known[#known + 1] = text.count(#result.names, "input")
  known[#known + 1] = result.method
  known[#known + 1] = result.q2 and ("held-out Q² %.3f"):format(result.q2)
  return '<p class="facts">' .. escape(table.concat(known, " · ")) .. "</p>\n"
end

---@param class string
---@param rows string[][] the headings first; each row's first cell names it
---@return string
local function plain_table(class, rows)
  local lines = lists.map(rows, function(row, number)
    return table.concat(lists.map(row, function(cell, column)
      return ((number == 1 or column == 1) and "<th>%s</th>" or "<td>%s</td>"):format(escape(cell))
    end))
  end)
  return TABLE:format(class, lines[1], "<tr>" .. table.concat(lines, "</tr>\n<tr>", 2))
end

---@param results Indices[]
---@return string section with a row for each output, and a column for each leading input
local function overview(results)
  local kind = compare.leading(results)
  local ranked = compare.ranked_inputs(results, kind.key)
  ranked = lists.copy(ranked, math.min(#ranked, MOST_COMPARED))
  local rows = { lists.concat({ "Output", "Mean", "Sd", "Q²" }, ranked) }
  for _, result in ipairs(results) do
    local row = { result.title }
    for position, key in ipairs { "mean", "sd" } do
      row[position + 1] = result[key] and text.number(result[key]) or "-"
    end
    table.insert(row, result.q2 and ("%.3f"):format(result.q2) or "-")
    for _, name in ipairs(ranked) do
      table.insert(row, cells.number(kind, compare.value(result, kind.key, name, "value")))
    end
    table.insert(rows, row)
  end
  local lead = "<p>Under each leading input is its %s.</p>\n"
  return lead:format(escape(kind.title)) .. plain_table("wide", rows)
end

---@param heading string
---@param sentences string[]
---@param shares? Indices
---@return string section empty if there is nothing to say
local function subsection(heading, sentences, shares)
  if not sentences[1] then
    return ""
  end
  local lead = ("<h3>%s</h3>\n<p>%s</p>\n"):format(
    escape(heading),
    escape(table.concat(sentences, " "))
  )
  return lead .. (shares and shares.measures[1] and share_table(shares) or "")
end

---@param result Indices
---@return string sections for the noise, the event and the what-if
local function further_answers(result)
  local event, what_if = answers.asked(result)
  local drivers = result.noise_drivers
  local is_driven = drivers and lists.find(drivers.status, "matters")
  local of_mean = result.mean_response and "These are shares of what is no noise."
  local of_noise = is_driven and "These are shares of how its sd varies."
  return subsection("The mean response", { of_mean }, result.mean_response)
    .. subsection("The noise", { of_noise }, drivers)
    .. subsection("The event", { event }, result.event)
    .. subsection("What if", { what_if })
end

---@param result Indices
---@return string section empty if the result does not know its inputs
local function distributions(result)
  local given = result.data and result.data.inputs
  if not given then
    return ""
  end
  local rows = { { "Input", "Distribution", "From" } }
  for position, law in ipairs(given.dists) do
    rows[position + 1] =
      { given.names[position], tostring(law), law.from_rows and "the rows" or "declared" }
  end
  local notes = lists.concat(
    { result.by and ("These are where %s."):format(result.by.text) },
    { result.dependent and "Some of them depend on each other." or nil }
  )
  return "<h2>The inputs</h2>\n" .. plain_table("words", rows) .. bullets("notes", notes)
end

---@param all Results|Indices[]
---@return string[] notes on the table, and on what could not be analysed
local function table_notes(all)
  local notes = lists.concat(all.table_notes)
  if (all.dropped or 0) > 0 then
    table.insert(notes, ("Rows not used: %s."):format(text.count(all.dropped)))
  end
  for _, entry in ipairs(all.entries or {}) do
    if entry.failure then
      table.insert(notes, ("%s was not analysed: %s."):format(entry.title, entry.failure))
    end
  end
  return notes
end

---@param all Results|Indices[] several
---@param illustrate fun(illustration: Illustration): string
---@return string sections on them together
local function together(all, illustrate)
  local parts = { "<h2>Overview</h2>\n" }
  if all.steps or of_indices.is_crowded(all) then
    local caption = all.steps and "The leading inputs' indices along the series."
      or "The leading inputs' indices for each output."
    local images = { { figure = of_indices.of_set(all) } }
    table.insert(parts, illustrate { images = images, caption = caption })
  end
  for _, summary in ipairs(all.summaries or {}) do
    local lead = { ("These are the indices of the %s."):format(summary.method) }
    table.insert(parts, subsection("Over " .. summary.title, lead, summary))
  end
  return table.concat(parts) .. overview(all)
end

---@param result Indices
---@param illustrate? fun(illustration: Illustration): string
---@return string
local function account(result, illustrate)
  local verdict = lists.concat(result.verdict, answers.noise(result), answers.outline(result))
  local figures = illustrate and table.concat(lists.map(illustrations(result), illustrate))
  return facts(result)
    .. bullets("verdict", verdict)
    .. share_table(result)
    .. bullets("notes", result.notes)
    .. (figures or bullets("notes", { UNILLUSTRATED }))
    .. further_answers(result)
end

---Writes one page with each output's verdict, table and figures. It needs no other file, and holds
---no script. Of many outputs, each is folded away, and evenly spaced ones have figures.
---@param results Results|Indices[]
---@param path string
---@param title? string the table's path, of which the page shows only the last part
---@param command? string that repeats the analysis
function report.html(results, path, title, command)
  local illustrate, is_folded = illustrator(), of_indices.is_crowded(results)
  local parts = { bullets("notes", table_notes(results)) }
  table.insert(parts, #results > 1 and together(results, illustrate) or "")
  table.insert(parts, is_folded and "<h2>Each output</h2>\n" or "")
  local is_illustrated = lists.set(spaced(#results, MOST_ILLUSTRATED):list())
  for position, result in ipairs(results) do
    local body = account(result, is_illustrated[position] and illustrate or nil)
    table.insert(parts, (is_folded and FOLDED or SECTION):format(escape(result.title), body))
  end
  table.insert(parts, distributions(results[1]))
  if command then
    table.insert(parts, ("<h2>To repeat this</h2>\n<pre>%s</pre>\n"):format(escape(command)))
  end
  local name = title and title:match("[^/]*$")
  local heading = escape("Sensitivity analysis" .. (name and " of " .. name or ""))
  files.write(
    path,
    table.concat {
      '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8"/>\n',
      '<meta name="viewport" content="width=device-width, initial-scale=1"/>\n',
      ("<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n"):format(heading, STYLE),
      ("<h1>%s</h1>\n"):format(heading),
      table.concat(parts),
      ("<footer>Made by Sobolab %s.</footer>\n</body>\n</html>\n"):format(system.version),
    }
  )
end

return report
