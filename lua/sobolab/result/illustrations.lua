-- The figures that a report shows of one result, with their captions.
local clamp = require "sobolab.base.clamp"
local distribution_figure = require "sobolab.result.answer_figures"
local figure = require "sobolab.figure.figure"
local line = require "sobolab.figure.plots.line"
local lists = require "sobolab.base.lists"
local of_fit = require "sobolab.result.fit_figures"
local of_indices = require "sobolab.result.figure"
local result = require "sobolab.measures.result"
local scatter = require "sobolab.figure.plots.scatter"
local text = require "sobolab.base.text"

---@class Illustration
---@field caption string
---@field images {figure: Figure, width?: number, height?: number}[] side by side; sizes in inches

local MOST_EFFECTS, MOST_PAIRED = 6, 12 -- inputs
local LEAST_PAIR = 0.005
local EFFECT_WIDTH, EFFECT_HEIGHT = 3.25, 2.7 -- three fill a line of the page
local LETTERS_ACROSS, LETTERS_UP = 36, 22 -- that fit along its axes
local LETTER = 0.08 -- inches

local SHARES = "First: the share of the variance that an input drives alone. Total: with its \z
  interactions."
local DEPENDENT_SHARES = "First: the share of the variance that an input tells, also through \z
  those that depend on it. Total: what no other input tells. Shapley: its fair part of the whole."

---@param drawn Figure
---@param caption string
---@return Illustration
local function single(drawn, caption)
  return { caption = caption, images = { { figure = drawn } } }
end

---@param found Indices
---@return Illustration
local function bars(found)
  local leading = result.leading(found)
  local caption = found.dependent and DEPENDENT_SHARES or SHARES
  return single(
    of_indices.bars(found, {}),
    leading.share and caption or ("The inputs, ranked by %s."):format(leading.title)
  )
end

---Categories whose names would not fit side by side go down the left.
---@param drawn Figure
---@return {figure: Figure, width?: number, height?: number}
local function sized_effect(drawn)
  local levels, longest = drawn.series[1].x:levels() or {}, 0
  for _, level in ipairs(levels) do
    longest = math.max(longest, text.width(text.safe(level)) + 1)
  end
  if longest * #levels <= LETTERS_ACROSS then
    local output = drawn.ylabel or "" -- the caption gives its name too
    local ylabel = text.width(text.safe(output)) > LETTERS_UP and "output" or output
    local width = clamp(1 + LETTER * text.width(text.safe(drawn.xlabel or "")), EFFECT_WIDTH, 10)
    local plain = drawn:with { legend = false, ylabel = ylabel }
    return { figure = plain, width = width, height = EFFECT_HEIGHT }
  end
  local options = { title = drawn.xlabel, ylabel = drawn.ylabel }
  options.horizontal, options.legend = true, false
  local height = math.max(EFFECT_HEIGHT, math.min(1 + 0.18 * #levels, 12))
  return { figure = figure.new(drawn.series, options), height = height }
end

---@param found Indices
---@param fit Fit
---@return Illustration?
local function effects(found, fit)
  local ranked = lists.map(found:ranking(), function(position)
    return found.names[position]
  end)
  local names = lists.filter(ranked, function(name)
    return of_fit.has_input(fit.surrogate, name)
  end)
  local images, thinned = {}, nil
  for position, name in ipairs(lists.copy(names, math.min(#names, MOST_EFFECTS))) do
    local drawn, own = of_fit.effect(fit, name, {})
    images[position], thinned = sized_effect(drawn), own
  end
  local sentences = lists.concat({
    ("The runs, and the mean of %s at each value of an input, with its %g%% interval."):format(
      fit.data.name,
      100 * found.level
    ),
  }, { found.dependent and "Inputs that depend on it move with it." or nil }, {
    #images < #names and ("These are the leading %d of %d inputs."):format(#images, #names) or nil,
  }, { thinned and ("About %s are drawn, with the most extreme."):format(thinned) })
  return images[1] and { caption = table.concat(sentences, " "), images = images }
end

---@param fit Fit
---@return Illustration
local function agreement(fit)
  local ends = { fit.data.y:min(), fit.data.y:max() }
  local labels = { xlabel = "held-out prediction", ylabel = fit.data.name, color = "blue" }
  local points = line(ends, ends, { color = "red", dashed = true })
    + scatter(fit.predicted, fit.data.y, labels)
  return single(
    figure.of_panels({ points, of_fit.residuals(fit, "histogram") }, {}),
    "Each run beside its prediction by a fit that did not see it, and the differences."
  )
end

---@param found Indices
---@return Illustration[]
return function(found)
  local fit, strongest = of_fit.of_analysis(found), found.pairs and found.pairs[1]
  local list = { found.measures[1] and bars(found) }
  if found.outcomes then
    local caption = "The output's distribution, as the inputs follow theirs."
      .. (found.event and " The threshold is dashed." or "")
    table.insert(list, single(distribution_figure(found), caption))
  end
  lists.extend(list, { fit and effects(found, fit) })
  if strongest and strongest.second >= LEAST_PAIR then
    local caption = "The share of the variance that each pair drives only together."
    table.insert(list, single(of_indices.pairs(found, { most = MOST_PAIRED }), caption))
  end
  return lists.extend(list, { fit and agreement(fit) })
end
