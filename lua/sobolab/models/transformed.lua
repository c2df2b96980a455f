-- Surrogates that are fitted to a transformed output, and predict on the output's own scale.
local bind = require "sobolab.bind.link"
local model = require "sobolab.models.model"
local spaced = require "sobolab.models.spaced"
local training = require "sobolab.data.training"

local transformed = {}

---@class Link from the transformed scale to the output's: a line through `values`, which stand at
---even steps from `low` to `high`
---@field low number
---@field high number
---@field values number[]

local MOST_COMPARED = 2000 -- rows

---@type table<Model, Model>
local inner_fits = setmetatable({}, { __mode = "k" })

---@param data Training
---@param link Link
---@return Training data with the transformed output
function transformed.rows(data, link)
  return training.new(data.inputs, data.x, bind.invert(link, data.y), data.name)
end

---The link is averaged over the fit's residuals, which turns a median into a mean (Duan, 1983).
---@param fitted Model
---@param data Training the transformed rows that it was fitted to
---@param link Link
---@return Model
function transformed.model(fitted, data, link)
  local some = data:take(spaced(data.rows, MOST_COMPARED))
  local sd = math.sqrt(((some.y - model.evaluate(fitted, some.x)) ^ 2):mean())
  local outer = model.new {
    kind = "transformed",
    title = fitted.title .. " on a transformed output",
    inputs = fitted.inputs,
    output = fitted.output,
    rows = fitted.rows,
    handle = bind.model(fitted, link, sd),
  }
  inner_fits[outer] = fitted
  return outer
end

---@param fitted Model
---@return Model inner the fit on the transformed scale, or `fitted` itself if it has none
function transformed.inner(fitted)
  return inner_fits[fitted] or fitted
end

return transformed
