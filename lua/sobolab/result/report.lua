-- A list of analyses as one figure, or as one self-contained web page.
local array = require "sobolab.data.array"
local figure = require "sobolab.figure.figure"
local files = require "sobolab.base.files"
local markup = require "sobolab.base.markup"
local of_fit = require "sobolab.result.fit_figures"
local of_indices = require "sobolab.result.figure"
local public = require "sobolab.public"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local report = {}

local escape = markup.escape
local MOST_PANELS = 6 -- outputs that get bars of their own; more are drawn as a series
local MOST_ILLUSTRATED = 12 -- outputs that get figures on the page
local MOST_EFFECTS, MOST_TRACES = 6, 8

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
figure { margin: 2rem 0; break-inside: avoid } svg { max-width: 100%; height: auto }
figcaption, footer { font-size: .9rem } footer { margin-top: 3rem }
]]

local function name_of(result)
  return result.label or result.title or result.output
end

local function leading(weights, most)
  local order = (-array.check(weights, "the indices")):order():list()
  return { table.unpack(order, 1, math.min(most, #order)) }
end

local function same_inputs(results)
  for _, result in ipairs(results) do
    if table.concat(result.names, "\0") ~= table.concat(results[1].names, "\0") then
      return false
    end
  end
  return true
end

-- The leading inputs' indices, output by output.
local function series_panel(results, key)
  local names, weights, lines = {}, {}, {}
  for step, result in ipairs(results) do
    names[step] = name_of(result)
    for position, share in ipairs(result.total or result.first) do
      weights[position] = math.max(weights[position] or 0, share)
    end
  end
  local x = array.check(names, "the outputs")
  local function across(field, position)
    local values = {}
    for step, result in ipairs(results) do
      values[step] = result[field] and result[field][position] or 0 / 0
    end
    return array.check(values, field)
  end
  for number, position in ipairs(leading(weights, MOST_TRACES)) do
    lines[number] = { mark = "line", name = results[1].names[position], x = x }
    lines[number].y = across(key, position)
    lines[number].low = across(key .. "_lo", position)
    lines[number].high = across(key .. "_hi", position)
  end
  return figure.new(lines, { ylabel = key .. " index" })
end

local function overview(results)
  local panels = {}
  if #results > MOST_PANELS and same_inputs(results) then
    panels = { series_panel(results, "first"), results[1].total and series_panel(results, "total") }
    return figure.of_panels(panels, { columns = 1 })
  end
  for position, result in ipairs(results) do
    panels[position] = of_indices.bars(result, { title = name_of(result) })
  end
  return #panels == 1 and panels[1] or figure.of_panels(panels, {})
end

---The indices as bars for each output; for a long series of outputs, as lines along it.
---@param results Indices[]
---@param path? string an image, or a CSV file of its numbers
---@return Figure
function report.plot(results, path)
  local drawn = overview(results)
  return path and drawn:save(path) or drawn
end

local function fit_of(result)
  local data = result.data
  return data
    and result.surrogate
    and result.held_out
    and { surrogate = result.surrogate, data = data, held_out = data, predicted = result.held_out }
end

local function effects_figure(result, fit)
  local panels = {}
  for _, position in ipairs(result:ranking()) do
    local name = result.names[position]
    if #panels < MOST_EFFECTS and of_fit.has_input(fit.surrogate, name) then
      panels[#panels + 1] = of_fit.effect(fit, name, { most = 5000 }):with { legend = false }
    end
  end
  return panels[1] and figure.of_panels(panels, { columns = 3 })
end

local function fit_figure(fit)
  local ends = { fit.data.y:min(), fit.data.y:max() }
  local labels = { xlabel = "held-out prediction", ylabel = fit.data.name }
  local agreement = public.plot.scatter(fit.predicted, fit.data.y, labels)
    + public.plot.line(ends, ends, { color = "red", dashed = true })
  return figure.of_panels({ agreement, of_fit.residuals(fit, "histogram") }, {})
end

-- Each is a figure and its caption.
local function illustrations(result)
  local fit, pairs_found = fit_of(result), result.pairs and result.pairs[1]
  local list = {
    {
      of_indices.bars(result, {}),
      "First: the share of the variance that an input drives alone. Total: with its interactions.",
    },
  }
  local effects = fit and not fit.surrogate.inputs.correlation and effects_figure(result, fit)
  if effects then
    list[#list + 1] = {
      effects,
      "The runs, and the mean output at each value of an input as the others vary freely.",
    }
  end
  if pairs_found and pairs_found.second >= 0.005 then
    list[#list + 1] = {
      of_indices.pairs(result, { most = 12 }),
      "The share of the variance that each pair drives only together.",
    }
  end
  if fit then
    list[#list + 1] = {
      fit_figure(fit),
      "Each run beside its prediction by a fit that did not see it, and the differences.",
    }
  end
  return list
end

-- Cairo numbers the parts of each image from 1, and a page's ids must differ.
local function inline(drawn, caption, number)
  local image = figure.image(drawn, "svg", { dpi = 150 }):gsub("^<%?xml.-%?>%s*", "")
  local shapes, words = image:match("^(.-)(<g font%-family.*)$")
  for _, lead in ipairs { ' id="', "url%(#", 'href="#' } do
    shapes = shapes:gsub(lead, "%0f" .. number .. "-")
  end
  return ("<figure>%s%s<figcaption>%s</figcaption></figure>\n"):format(shapes, words, caption)
end

local function share_table(result)
  local head, rows = { "<th>Input</th>" }, {}
  for rank, position in ipairs(result:ranking()) do
    local cells = { "<th>" .. escape(result.names[position]) .. "</th>" }
    for _, key in ipairs { "first", "total", "shapley" } do
      local values, low, high = result[key], result[key .. "_lo"], result[key .. "_hi"]
      cells[#cells + 1] = values and ("<td>%.3f</td>"):format(values[position])
      cells[#cells + 1] = low
        and ('<td class="interval">%.3f – %.3f</td>'):format(low[position], high[position])
      if rank == 1 then
        head[#head + 1] = values and "<th>" .. key:gsub("^%l", string.upper) .. "</th>"
        head[#head + 1] = low
          and ('<th class="interval">%g%% interval</th>'):format(100 * result.level)
      end
    end
    rows[rank] = "<tr>" .. table.concat(cells) .. "</tr>\n"
  end
  return ("<table><thead><tr>%s</tr></thead><tbody>\n%s</tbody></table>\n"):format(
    table.concat(head),
    table.concat(rows)
  )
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

---Writes one page with each output's verdict, table and figures. It needs no other file, and holds
---no script.
---@param results Indices[]
---@param path string
---@param title? string such as the table's name
function report.html(results, path, title)
  local parts, count = {}, 0
  local function illustrate(drawn, caption)
    count = count + 1
    parts[#parts + 1] = inline(drawn, caption, count)
  end
  if #results > MOST_PANELS and same_inputs(results) then
    illustrate(overview(results), "The leading inputs' indices for each output, with intervals.")
  end
  for position, result in ipairs(results) do
    parts[#parts + 1] = ("<h2>What drives %s</h2>\n"):format(escape(name_of(result)))
      .. facts(result)
      .. bullets("verdict", result.verdict)
      .. share_table(result)
      .. bullets("notes", result.notes)
    for _, entry in ipairs(position <= MOST_ILLUSTRATED and illustrations(result) or {}) do
      illustrate(entry[1], entry[2])
    end
  end
  local heading = escape("Sensitivity analysis" .. (title and " of " .. title or ""))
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
