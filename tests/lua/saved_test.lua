local exact = require "sobolab.measures.exact"
local indices = require "sobolab.measures.result"
local json = require "sobolab.base.json"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local saved = require "sobolab.result.saving"
local surrogate = require "sobolab.models.surrogate"
local t = require "support.test"

local FIXTURES = debug.getinfo(1, "S").source:match("^@(.*)/lua/") .. "/fixtures/saved/"

-- Options that keep each surrogate small.
local FITS = {
  mars = { degree = 2 },
  forest = { trees = 3 },
  network = { steps = 20 },
  ridges = { units = 2, iterations = 5 },
}

local declared = inputs {
  { "load", dist.normal(1, 0.5):truncate(0) },
  { "alloy", dist.choice({ "steel", 'say "x"', "é" }, { 3, 1, 2 }) },
  { "bolts", dist.integers(1, 9):truncate(2, 7) },
  { "gap", dist.column({ 1, 1, 2, 3, 5, 8, 8, 13 }):truncate(nil, 9) },
}

local function runs(n, given)
  local rows, y = declared:sample(n, { seed = n }), {}
  for row = 1, n do
    y[row] = math.abs(rows.load[row] - 1) * (rows.alloy[row] == "steel" and 3 or 1)
      + rows.bolts[row] / 9
      + math.sin(rows.gap[row]) / 3
  end
  local columns = { { "y", y } }
  for position, name in ipairs(rows.names) do
    columns[position + 1] = { name, rows.columns[position] }
  end
  return data.new(columns):declare { y = "y", inputs = given }
end

local function reloaded(value)
  value:save(t.path("saved.json"))
  return data.load(t.path("saved.json"))
end

local function each_fit(n, given)
  local models = {}
  for position, name in ipairs(surrogate.names) do
    models[position] = surrogate.fit(name, runs(n, given), FITS[name])
  end
  return models
end

t.test("every surrogate loads with the same predictions, description and indices", function()
  local fresh = runs(50)
  for _, given in ipairs { declared:grouped { shape = { "bolts", "gap" } }, false } do
    for _, m in ipairs(each_fit(80, given or nil)) do
      local loaded = reloaded(m)
      t.equal(loaded:predict(fresh):list(), m:predict(fresh):list(), m.kind)
      t.equal({ tostring(loaded), tostring(loaded.inputs) }, { tostring(m), tostring(m.inputs) })
      for position, law in ipairs(m.inputs.dists) do
        t.equal(loaded.inputs.dists[position].sample_size, law.sample_size)
      end
      t.near(sobol(loaded, { seed = 1 }).total, sobol(m, { seed = 1 }).total, 1e-13, m.kind)
    end
  end
end)

local function blend_of(parts)
  local handle = require("sobolab.bind.model").blend(declared, 0.1, parts, { 0.3, 0.7 })
  return model.new { kind = "blend", inputs = declared, handle = handle, parts = parts }
end

local function mixture(n)
  local ridges = fit.ridges(runs(n, declared:select { "gap", "alloy" }), FITS.ridges)
  return blend_of { ridges, fit.forest(runs(n, declared), FITS.forest) }
end

t.test("blends, an additive part and correlated inputs are saved", function()
  local d = runs(80, declared)
  local parts = { fit.mars(d, { degree = 2 }), fit.lowrank(d) }
  local blend = blend_of(parts)
  for _, m in ipairs { blend, mixture(80), exact.additive_part(parts[1]) } do
    t.equal(reloaded(m):predict(d):list(), m:predict(d):list())
  end
  t.equal(reloaded(blend).parts[1]:formula(), parts[1]:formula())
  local tied = require("sobolab.data.inputs").new(
    { "load", "gap" },
    { dist.gamma(2, 3), dist.triangular(0, 1, 9) },
    { correlation = { { 1, 0.4 }, { 0.4, 1 } } }
  )
  local loaded = reloaded(fit.mars(runs(80, tied))).inputs
  t.equal(loaded:sample(9, { seed = 1 }).gap:list(), tied:sample(9, { seed = 1 }).gap:list())
end)

local function rich_result()
  local m = fit.mars(runs(40, declared), { degree = 2, max_terms = 7 })
  local s = exact.indices(m)
  s.surrogate, s.level, s.notes = m, 0.9, { "a note" }
  s.total_lo = named.new(s.names, { 0, 0.1, -math.huge, 0 / 0 })
  s.total_hi = named.new(s.names, { 1, 1, 1, math.huge })
  s.extras = {
    sparse = { [2] = false, [5] = 1 << 60, name = 0.1 },
    odd = { ["$"] = "model" },
    empty = {},
    others = named.new({ "u", "v" }, { "low", "high" }),
  }
  s.residuals, s.folds = array { 1.5, 0 / 0, -math.huge }, array { "a", 0 / 0, "b" }
  return indices.new(s)
end

t.test("a result keeps every field, and its surrogate", function()
  local s = rich_result()
  local loaded = reloaded(s)
  t.equal(indices.is(loaded), true)
  t.equal(tostring(loaded), tostring(s))
  t.equal({ loaded.total_hi.gap, loaded.extras.others.v }, { math.huge, "high" })
  t.equal(loaded.surrogate:formula(), s.surrogate:formula())
  for _, key in ipairs { "residuals", "folds" } do
    s[key], loaded[key] = s[key]:list(), loaded[key]:list()
  end
  s.surrogate, loaded.surrogate = nil, nil
  t.equal(loaded, s)
end)

t.test("what cannot be saved is refused, and the old file stays", function()
  local path, s = t.write("kept.json", "old"), rich_result()
  local own = model.new { kind = "lua", inputs = declared, evaluate = print }
  t.raises("only fitted models can be saved", saved.write, own, path)
  t.raises("only fitted models can be saved", saved.write, fn.g(), path)
  s.extras.itself = s.extras
  t.raises("a field holds itself", saved.write, s, path)
  t.raises("the path must be", saved.write, s.surrogate, 3)
  t.equal(t.read(path), "old")
end)

t.test("other files are refused in words", function()
  saved.write(rich_result(), t.path("good.json"))
  local good = t.read(t.path("good.json"))
  for content, message in pairs {
    [good:gsub('"format": 1', '"format": 2')] = "format 2, from a newer Sobolab",
    [good:gsub('"format": 1', '"format": "1"')] = "has no format version",
    [good:gsub('"hinge"', '"henge"')] = "is damaged: a basis's type cannot be",
    [good:gsub('"normal"', '"odd"')] = "is damaged: load: there is no odd distribution",
    [good:sub(1, 200)] = "is not valid JSON: line 1",
    ['{"format": 1}'] = "was not written by",
    ["x,y\n1,2\n"] = "was not written by",
    [""] = "was not written by",
  } do
    t.raises(message, data.load, t.write("bad.json", content))
  end
  t.raises("cannot read", data.load, t.path("missing.json"))
  t.equal(data.load(t.write("edited.json", "\u{feff}" .. good:gsub(", ", ",\r\n"))).level, 0.9)
end)

-- Each file was written by the first release with that format. Never regenerate one.
t.test("files of format 1 still give their predictions and indices", function()
  local expected = json.decode(t.read(FIXTURES .. "expected.json"))
  for kind, predictions in pairs(expected.predictions) do
    local m = data.load(FIXTURES .. kind .. "-1.json")
    t.near(m:predict(expected.rows), predictions, 1e-9, kind)
  end
  local s = data.load(FIXTURES .. "indices-1.json")
  t.near(sobol(s.surrogate).total, s.total, 1e-9)
end)

local ODD = { 0, -1, 1, 2, 0.5, 3, 1e9, -1e308, 1e308, 1e-320, 1 << 62, 0 / 0, "", "model", true }

local function places_in(value, places)
  local keys = {}
  for key in pairs(value) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  for position, key in ipairs(keys) do
    -- Long lists would otherwise draw nearly all the damage.
    if position <= 6 or math.random(#keys) <= 12 then
      places[#places + 1] = { value, key }
    end
    if type(value[key]) == "table" then
      places_in(value[key], places)
    end
  end
  return places
end

local function mutated(source)
  local document = json.decode(source)
  local places = places_in(document, {})
  local holder, key = table.unpack(places[math.random(#places)])
  local other, choice = places[math.random(#places)], math.random(6)
  if choice == 1 and math.type(key) then
    table.remove(holder, key)
  elseif choice == 2 then
    holder[key] = json.decode(json.encode(other[1][other[2]]))
  elseif choice == 3 then
    holder[key] = math.type(holder[key]) and holder[key] + math.random(-2, 2) or {}
  else
    holder[key] = ODD[math.random(#ODD + (math.type(key) and 0 or 1))]
  end
  return json.encode(document)
end

t.test("a damaged file is refused, or loads as something that is safe to use", function()
  local sources, rows, refused = {}, runs(20), 0
  local sound = { rich_result(), mixture(24), table.unpack(each_fit(24, declared)) }
  for position, value in ipairs(sound) do
    saved.write(value, t.path("source.json"))
    sources[position] = t.read(t.path("source.json"))
  end
  local trials = tonumber(os.getenv("SOBOLAB_FUZZ_TRIALS")) or 700
  for trial = 1, trials do
    local path = t.write("mutant.json", mutated(sources[trial % #sources + 1]))
    local loaded, value = pcall(data.load, path)
    if loaded then
      local m = indices.is(value) and value.surrogate or value
      pcall(model.methods.predict, m, rows)
      pcall(model.methods.sample, m, 5)
      pcall(exact.indices, m)
    else
      refused = refused + 1
      t.equal(value:sub(1, #path), path, value)
      t.equal(value:find("[\n\27]"), nil, value)
    end
  end
  t.between(refused, 0.2 * trials, 0.9 * trials)
end)
