-- Results as figures.
local array = require "sobolab.data.array"
local compare = require "sobolab.result.compare"
local figure = require "sobolab.figure.figure"
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local writer = { pairs = require "sobolab.result.pairs_figure" }

local MOST_BARS, MOST_TRACES = 20, 8
local MOST_PANELS = 6 -- outputs that get bars of their own; more are drawn as lines along them

---@param values? table
---@param keys any[]
---@return Array?
local function pick(values, keys)
  return values
    and array.check(
      lists.map(keys, function(key)
        return values[key]
      end),
      "the indices"
    )
end

---The major measures in the units of the one that leads.
---@param found Indices
---@return Measure[]
local function drawn_measures(found)
  local leading = result.leading(found)
  return lists.filter(found.measures, function(own)
    return own == leading or own.share and leading.share and not own.minor
  end)
end

---What a reader of the figure alone needs: what its intervals are, and how much stands behind it.
---@param entries Indices[]
---@param marks string the intervals' name, such as "Whiskers"
---@return string
local function caption_of(entries, marks)
  local first, sentences, least, most = entries[1], {}, math.huge, 0
  if result.leading(first).low then
    local interval = first.interval or ("%g%% intervals"):format(100 * first.level)
    table.insert(sentences, ("%s are %s."):format(marks, interval))
  end
  for _, entry in ipairs(entries) do
    local n = entry.rows or entry.interval and entry.n or entry.runs or 0
    least, most = math.min(least, n), math.max(most, n)
  end
  if least > 0 then
    local from = least < most and text.count(least) .. " to " or ""
    table.insert(sentences, ("n = %s%s."):format(from, text.count(most, "run")))
  end
  return table.concat(sentences, " ")
end

---Ranked bars with their intervals.
---@param found Indices
---@param options table those of a figure, with `truth`, `most`, `ranked`, `order`, `name`, `color`
---@return Figure
function writer.bars(found, options)
  local most, leading = options.most or MOST_BARS, result.leading(found)
  local order = lists.copy(options.order or found:ranking(), math.min(most, #found.names))
  if #found.names > most then
    options.xlabel = options.xlabel or ("%d of %d inputs"):format(most, #found.names)
  end
  if options.ranked == false then
    table.sort(order)
  end
  local names = lists.map(order, function(position)
    return found.names[position]
  end)
  local series = lists.map(drawn_measures(found), function(own)
    local style = own.style or {}
    return {
      mark = "bars",
      name = options.name and ("%s, %s"):format(options.name, own.label) or own.label,
      x = pick(found.names, order),
      y = pick(own.value, order),
      low = pick(own.low, order),
      high = pick(own.high, order),
      truth = options.truth and pick(options.truth[own.key], names),
      color = style.color or options.color or "blue",
      shaded = style.shaded == true,
    }
  end)
  options.caption = options.caption or caption_of({ found }, "Whiskers")
  options.horizontal = options.horizontal ~= false
  options.ylabel = options.ylabel or leading.share and "share of variance" or leading.title
  return figure.new(series, options)
end

---One measure of the leading inputs, from result to result.
---@param entries Indices[]
---@param kind MeasureKind
---@param x (number|string)[] the place of each result
---@param options table those of a figure
---@return Figure
local function traces(entries, kind, x, options)
  local ranked = compare.ranked_inputs(entries, compare.leading(entries).key)
  local lines = lists.map(lists.copy(ranked, math.min(#ranked, MOST_TRACES)), function(name)
    local line = { mark = "line", name = name, x = array.check(x, "the outputs") }
    for field, part in pairs { y = "value", low = "low", high = "high" } do
      local values = lists.map(entries, function(entry)
        return compare.value(entry, kind.key, name, part)
      end)
      line[field] = array.check(values, kind.key)
    end
    return line
  end)
  options.ylabel = kind.title
  return figure.new(lines, options)
end

---@param panels Figure[]
---@param options {caption: string, columns?: integer}
---@return Figure
local function together(panels, options)
  return #panels == 1 and panels[1]:with { caption = options.caption }
    or figure.of_panels(panels, options)
end

---Whether there are too many results for each to have bars.
---@param entries Indices[]
---@return boolean
function writer.is_crowded(entries)
  return #entries > MOST_PANELS
end

---Bars for each result or, for many, lines along them.
---@param entries Indices[]
---@return Figure
function writer.overview(entries)
  if not writer.is_crowded(entries) then
    local bars = lists.map(entries, function(entry)
      return writer.bars(entry, { title = entry.title, caption = "" })
    end)
    return together(bars, { caption = caption_of(entries, "Whiskers") })
  end
  local titles = lists.map(entries, function(entry)
    return entry.title
  end)
  local panels = lists.map(drawn_measures(entries[1]), function(kind)
    return traces(entries, kind, titles, {})
  end)
  return together(panels, { columns = 1, caption = caption_of(entries, "Bands") })
end

---@param all Results
---@return Figure
function writer.of_set(all)
  local steps = all.steps
  if not steps then
    return writer.overview(all)
  end
  local panels = lists.map(all.groups, function(group)
    local ordered = lists.sorted_by(group, function(entry)
      return steps[entry.output]
    end)
    local x = lists.map(ordered, function(entry)
      return steps[entry.output]
    end)
    local options = { xlabel = "step", title = group[1].by and group[1].by.text }
    return traces(ordered, compare.leading(all), x, options)
  end)
  return together(panels, { caption = caption_of(all, "Bands") })
end

return writer
