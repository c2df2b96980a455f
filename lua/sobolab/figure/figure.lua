-- A figure is data: series, and how to label and scale their axes; or a list of other figures.
local arrays = require "sobolab.bind.array"
local cells = require "sobolab.figure.cells"
local check = require "sobolab.base.check"
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local layout = require "sobolab.figure.layout"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local figure = {}

---@class Figure it draws itself when printed; a + b draws b over a
---@field series? Series[]
---@field panels? Figure[]
---@field title? string
---@field caption? string
---@field xlabel? string
---@field ylabel? string
local Figure = { __name = "figure" }
Figure.__index = Figure

figure.check = check.instance(Figure, "a figure, such as plot.line makes")

---@param value any
---@return boolean
function figure.is(value)
  return getmetatable(value) == Figure
end

local function limits(value, label)
  local ends = check.list(check.number(-1e300, 1e300))(value, label)
  if #ends ~= 2 or ends[2] - ends[1] <= 1e-13 * math.abs(ends[2]) + 1e-300 then
    failure.raise("%s must be {low, high}, with low below high", label)
  end
  return ends
end

local RULE = { x = check.number(), y = check.number(), name = check.string }
RULE.color = style.check_color

-- A number, {x = or y =, name =, color =}, or a list of those, as series.
local function references(value, label)
  local rules = {}
  for _, entry in ipairs(type(value) == "table" and value[1] and value or { value }) do
    local rule = type(entry) == "table" and check.options(entry, RULE, label)
      or { y = check.number()(entry, label) }
    if (rule.x == nil) == (rule.y == nil) then
      failure.raise("%s needs either x or y", label)
    end
    rule.mark, rule.x, rule.y =
      "rule", rule.x and arrays.new { rule.x }, rule.y and arrays.new { rule.y }
    rules[#rules + 1] = rule
  end
  return rules
end

---Checkers for the options that every figure takes.
figure.options = {
  title = check.string,
  caption = check.string,
  xlabel = check.string,
  ylabel = check.string,
  log = check.choice { "x", "y", "xy", "z", "" },
  xlim = limits,
  ylim = limits,
  zlim = limits,
  legend = check.boolean,
  reference = references,
}

-- Codes the categories on one axis alike in every series, in the order of first appearance.
local function share_levels(all, key)
  local levels, code_of, numeric = {}, {}, false
  for _, series in ipairs(all) do
    local own = series[key] and series[key]:levels()
    numeric = numeric or series[key] and #series[key] > 0 and not own and series.mark ~= "rule"
    for _, level in ipairs(own or {}) do
      if not code_of[level] then
        levels[#levels + 1], code_of[level] = level, #levels
      end
    end
  end
  if numeric and levels[1] then
    failure.raise("a figure cannot have both numbers and categories as %s", key)
  end
  for position, series in ipairs(all) do
    local codes = series[key] and series[key]:levels()
    for level = 1, codes and #codes or 0 do
      codes[level] = code_of[codes[level]]
    end
    if codes then
      all[position] = maps.copy(series)
      all[position][key] = arrays.recode(series[key], codes, levels)
    end
  end
end

local KEPT = { "title", "log", "xlim", "ylim", "zlim", "legend", "horizontal", "downward" }

---@param series Series[]
---@param options table checked; what does not concern a figure is ignored
---@return Figure
function figure.new(series, options)
  local self, rules = { series = lists.copy(series) }, options.reference or {}
  table.move(rules, 1, #rules, #series + 1, self.series)
  for _, key in ipairs(KEPT) do
    self[key] = options[key]
  end
  self.caption = options.caption ~= "" and options.caption or nil
  for _, key in ipairs { "x", "y", "z" } do
    local label, ends = options[key .. "label"], self[key .. "lim"]
    self[key .. "label"] = label ~= "" and label or nil
    if ends and ends[1] <= 0 and (self.log or ""):find(key) then
      failure.raise("%slim must be positive on a log axis", key)
    end
  end
  share_levels(self.series, "x")
  share_levels(self.series, "y")
  return setmetatable(self, Figure)
end

---@param panels Figure[]
---@param options {title?: string, caption?: string, columns?: integer}
---@return Figure
function figure.of_panels(panels, options)
  local self = { panels = panels, title = options.title, columns = options.columns }
  self.caption = options.caption ~= "" and options.caption or nil
  return setmetatable(self, Figure)
end

local function changed(self, options)
  if not self.panels then
    return figure.new(self.series, maps.update(maps.copy(self), options))
  end
  local panels, shared = {}, maps.copy(options)
  shared.title, shared.caption = nil, nil
  for position, panel in ipairs(self.panels) do
    panels[position] = changed(panel, shared)
  end
  return figure.of_panels(panels, maps.update(maps.copy(self), options))
end

---The same figure with other options; in one with panels, all but the title and the caption go to
---each panel. `title`, `caption`, `xlabel` and `ylabel` are text. `log` is "x", "y" or "xy", or "z"
---for the colours of a heat map. `xlim`, `ylim` and `zlim` are {low, high}, and follow the data by
---default. `legend = false` hides the legend. `reference` adds lines: a value of y, {x = or y =,
---name =, color =}, or a list of those.
---@param options {title?: string, caption?: string, xlabel?: string, ylabel?: string, log?: string,
---xlim?: number[], ylim?: number[], zlim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.line{1, 10, 100}:with{log = "y", title = "Growth", reference = 50}
function Figure:with(options)
  return changed(figure.check(self, "with: self"), check.options(options, figure.options, "with"))
end

function Figure.__add(under, over)
  figure.check(under, "the left side of +")
  figure.check(over, "the right side of +")
  if under.panels or over.panels then
    local whole, panels = under.panels and under or over, {}
    if under.panels and over.panels and #under.panels ~= #over.panels then
      failure.raise("figures of %d and %d panels cannot be added", #under.panels, #over.panels)
    end
    for position = 1, #whole.panels do
      panels[position] = (under.panels and under.panels[position] or under)
        + (over.panels and over.panels[position] or over)
    end
    return figure.of_panels(panels, whole)
  end
  local series = lists.concat(under.series, over.series)
  return figure.new(series, maps.update(maps.copy(over), under))
end

-- The rows that a figure's categories need on its vertical axis, if it has any there.
local function category_rows(self)
  local count, slots = nil, 0
  for _, series in ipairs(self.series) do
    local column = series[self.horizontal and "x" or "y"]
    count = column and column:levels() and #column:levels() or count
    slots = slots + (series.mark == "bars" and 1 or series.mark == "boxes" and 3 or 0)
    slots = slots + (series.z and (count or 0) <= 8 and 2 or 0)
  end
  return count and math.min(count * math.max(slots, 1), 300)
end

-- The height that suits a figure: `usual`, or else `extra` and `each` for every row of categories.
local function natural_height(self, usual, extra, each, most_columns)
  local caption = self.caption and math.ceil(1.5 * each - 0.5) or 0
  if not self.panels then
    local rows = category_rows(self)
    return caption + (rows and extra + each * (rows + (self.title and 1 or 0)) or usual)
  end
  local tallest, _, rows = 0, layout.shape(self, most_columns)
  for _, panel in ipairs(self.panels) do
    local height = natural_height(panel, usual * (rows > 1 and 0.75 or 0.9), extra, each)
    tallest = math.max(tallest, height)
  end
  return rows * (tallest + each) + (self.title and each or 0) + caption
end

-- The points that long names of categories add to an image's width, and to its height.
local function room_for_names(self)
  local wider, taller = 0, 0
  for _, panel in ipairs(self.panels or {}) do
    local across, up = room_for_names(panel)
    wider, taller = math.max(wider, across), math.max(taller, up)
  end
  for _, series in ipairs(self.series or {}) do
    local rows, columns = series[self.horizontal and "x" or "y"], not self.horizontal and series.x
    for _, level in ipairs(rows and rows:levels() or {}) do
      wider = math.max(wider, 6 * math.min(text.width(text.safe(level)) - 12, 70))
    end
    local names = columns and not series.sparse and columns:levels() or {}
    for _, level in ipairs(names) do
      local width = text.width(text.safe(level))
      taller = math.max(taller, width > math.max(40 / #names, 5) and 5.5 * math.min(width, 70) or 0)
    end
  end
  return wider, taller
end

local RENDER = {
  width = check.integer(10, 1000),
  height = check.integer(3, 1000),
  glyphs = style.check_glyphs,
  color = check.boolean,
}

---The figure as text, which is how it prints. `width` and `height` are in cells, and suit the
---terminal by default. `glyphs` is "braille", "block" or "ascii". `color` is true on a terminal
---unless NO_COLOR is set.
---@param options? {width?: integer, height?: integer, glyphs?: string, color?: boolean}
---@return string
---@usage print(plot.line{3, 1, 2}:render{width = 30, height = 8, glyphs = "ascii"})
function Figure:render(options)
  figure.check(self, "render: self")
  options = check.options(options, RENDER, "render")
  local columns, rows = text.terminal_width(1)
  local width = options.width or math.max(math.min(columns or 80, self.panels and 180 or 110), 10)
  local usual = clamp((rows or 24) - 5, 8, 24)
  local height = options.height
    or math.ceil(natural_height(self, usual, 3, 1, cells.most_columns(width)))
  local colored = options.color == nil and style.colored() or options.color == true
  local glyphs = text.unicode and options.glyphs or style.glyphs()
  local surface = cells.new(width, height, glyphs, colored)
  layout.draw(self, surface, { x = 0, y = 0, width = width, height = height })
  return (table.concat(surface.canvas:lines(colored), "\n"):gsub("\n+$", ""))
end

function Figure:__tostring()
  return self:render()
end

---The numbers behind the figure, one row for each point, bar, box or tile.
---@return Table
---@usage plot.histogram{1, 2, 2, 3}:table()
function Figure:table()
  return require("sobolab.figure.numbers")(figure.check(self, "table: self"))
end

---The bytes of an image of the figure.
---@param self Figure
---@param format "svg"|"pdf"|"png"
---@param size {width?: number, height?: number, dpi?: number} in inches
---@return string
function figure.image(self, format, size)
  local MARGIN, columns = 8, self.panels and layout.shape(self) or 1
  local wider, taller = room_for_names(self)
  local width = size.width and 72 * size.width
    or math.min(math.max(432, 290 * columns) + wider * columns, 3000)
  local height = size.height and 72 * size.height
    or clamp(natural_height(self, 280, 80, 11) + taller, 150, 3000)
  local dpi = size.dpi or math.min(300, 72 * math.sqrt(2e7 / (width * height)))
  if width * height * (dpi / 72) ^ 2 > 1e8 then
    failure.raise("save: the image would have over 100 million pixels")
  end
  local surface = require("sobolab.figure.paper").new(format, width, height, dpi)
  local box = { x = MARGIN, y = MARGIN, width = width - 2 * MARGIN, height = height - 2 * MARGIN }
  layout.draw(self, surface, box)
  return surface:finish()
end

local FORMATS = { svg = true, pdf = true, png = true, csv = true }
local SIZE =
  { width = check.number(1, 50), height = check.number(1, 50), dpi = check.number(30, 1200) }

---The format that a path's ending asks for.
---@param path string
---@return string
function figure.format_of(path)
  local format = path:lower():match("%.(%a+)$")
  return FORMATS[format] and format
    or failure.raise("cannot save a figure as %s; end the name in .svg, .pdf, .png or .csv", path)
end

---Saves the figure as SVG, PDF or PNG, or its numbers as CSV, by the ending of `path`. `width` and
---`height` are in inches, 6 by 3.9 for one panel; `dpi` is 300.
---@param path string
---@param options? {width?: number, height?: number, dpi?: number}
---@return Figure self
---@usage plot.line(math.sin, {from = 0, to = 7}):save "sine.svg"
function Figure:save(path, options)
  figure.check(self, "save: self")
  local format = figure.format_of(check.string(path, "save: the path"))
  options = check.options(options, SIZE, "save")
  if format == "csv" then
    self:table():save(path)
  else
    require("sobolab.base.files").write(path, figure.image(self, format, options))
  end
  return self
end

return figure
