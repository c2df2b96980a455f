-- A surrogate's uncertainty in the file format of saved models. Loading this module adds its type.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local draws = require "sobolab.models.draws"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local paths = require "sobolab.bind.paths"
local prediction = require "sobolab.models.prediction"
local predictor = require "sobolab.models.saved.predictor"
local types = require("sobolab.models.saved.values").types
local uncertainty = require "sobolab.models.uncertainty"

local check_numbers, check_tables = check.list(check.number()), check.list(check.table)

---@param source Model|userdata
---@param varying string[] the inputs of paths
---@return table
local function export_source(source, varying)
  if model.is(source) then
    return {
      inputs = (source --[[@as Model]]).inputs.names,
      predictor = predictor.export(source),
    }
  end
  local terms, plain = paths.parts(source)
  plain.inputs, plain.predictor = varying, predictor.export(terms)
  return plain
end

---@param plain table
---@param given Inputs
---@return Model|userdata
local function import_source(plain, given)
  local own = given:select(plain.inputs)
  local handle = predictor.import(plain.predictor, own)
  if not plain.intercepts then
    return model.new { kind = "draw", inputs = own, handle = handle }
  end
  local coefficients = check_numbers(plain.coefficients, "the paths' coefficients")
  local intercepts = check_numbers(plain.intercepts, "the paths' intercepts")
  return paths.new(handle, intercepts, coefficients, plain.link)
end

---Only the draws that predictions use are kept.
---@param known Uncertainty
---@param shared table
---@param depth integer
---@return table
function types.writers.uncertainty(known, shared, depth)
  known = known:thinned(prediction.DRAWS)
  local fields, sources, number_of = maps.copy(known), {}, {}
  local list = lists.map(known.draws.list, function(draw)
    local terms = lists.map(draw.terms, function(term)
      if not number_of[term.source] then
        table.insert(sources, export_source(term.source, known.varying))
        number_of[term.source] = #sources
      end
      return { source = number_of[term.source], path = term.path, weight = term.weight }
    end)
    return { constant = draw.constant, terms = terms }
  end)
  fields.draws, fields.inputs, fields.title = list, known.draws.inputs, "uncertainty"
  local plain = types.writers.table(fields, shared, depth)
  return { ["$"] = "uncertainty", sources = sources, fields = plain }
end

---@param fields table
---@param count integer of the inputs
local function check_fields(fields, count)
  check.probability(fields.level, "the level")
  for _, key in ipairs { "freedom", "calibration", "clusters" } do
    check.positive(fields[key], key)
  end
  for _, key in ipairs { "low", "high", "sd" } do
    check.number()(fields.values[key], "the outputs' " .. key)
  end
  for _, key in ipairs { "predictions", "scales", "shape" } do
    check.number()(check_numbers(fields.scatter[key], key)[1], key)
  end
  check.integer(count)(#check_tables(fields.domain, "the domain"), "the size of the domain")
  for _, extent in ipairs(fields.domain) do
    check.list(check.integer(1, count))(extent.inputs, "the domain's inputs")
    check_numbers({ extent.low, extent.high, extent.margin }, "the domain's ends")
    check_numbers(extent.coefficients, "the domain's coefficients")
    check_numbers(extent.absent or {}, "the domain's absent categories")
  end
  check.integer(count, count)(#fields.sample_sizes, "the number of sample sizes")
  check.table(fields.joint, "the joint rows")
  check_numbers({ fields.missed, fields.bulk[1], fields.bulk[2] }, "the fit's errors")
  for _, key in ipairs { "spread", "gains" } do
    check.integer(#fields.draws, #fields.draws)(
      #array.check(fields[key], key),
      "the size of " .. key
    )
  end
end

---@param plain table
---@param shared table
---@return Uncertainty
function types.readers.uncertainty(plain, shared)
  local fields = types.read_fields(plain, shared)
  local given = inputs.check(fields.inputs, "the draws' inputs")
  check_fields(fields, #given)
  local sources = lists.map(check_tables(plain.sources, "sources"), function(source)
    return import_source(source, given)
  end)
  for _, draw in ipairs(check_tables(fields.draws, "draws")) do
    for _, term in ipairs(check_tables(draw.terms, "a draw's terms")) do
      term.source = sources[check.integer(1, #sources)(term.source, "a term's source")]
    end
  end
  fields.draws, fields.inputs, fields.title = draws.new(given, fields.draws), nil, nil
  return uncertainty.new(fields)
end
