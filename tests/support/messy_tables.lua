-- Seeded tables with the faults of real ones, and the truth about each.
local lists = require "sobolab.base.lists"

local messy = {}

local WORDS = {}
for word in
  ([[load width depth speed angle gain ratio mass flow power stress cost yield rate area height
  pressure torque alpha beta gamma kappa density radius length voltage current heat wear damping
  porosity albedo friction demand supply margin lift drag volume peak]]):gmatch("%S+")
do
  table.insert(WORDS, word)
end

local function pick(list)
  return list[math.random(#list)]
end

local function between(low, high)
  return low + (high - low) * math.random()
end

local function shuffled(list)
  local copy = lists.copy(list)
  for position = #copy, 2, -1 do
    local other = math.random(position)
    copy[position], copy[other] = copy[other], copy[position]
  end
  return copy
end

local UNIT, NORMAL = dist.uniform(0, 1), dist.normal(0, 1)

local function uniforms(n, count, design)
  local declared = {}
  for position = 1, count do
    declared[position] = { "u" .. position, UNIT }
  end
  return lists.copy(inputs(declared):sample(n, { design = design }).columns)
end

local function noise(n)
  return NORMAL:quantile(uniforms(n, 1)[1])
end

local function standard(values)
  return (values - values:mean()) / math.max(values:sd(), 1e-12)
end

local MARGINALS = {
  function()
    local low = between(-5, 50)
    return dist.uniform(low, low + 10 ^ between(-1, 2))
  end,
  function()
    return dist.normal(between(0, 30), between(0.5, 3))
  end,
  function()
    return dist.loguniform(1e-3, 10 ^ between(-1, 1))
  end,
  function()
    return dist.lognormal(between(0, 2), between(0.1, 0.6))
  end,
  function()
    return dist.triangular(0, between(0.2, 0.8), 1)
  end,
  function()
    return dist.integers(1, math.random(2, 9))
  end,
}

local CURVES = {
  function(u)
    return 3.5 * u
  end,
  function(u)
    return 3.3 * u ^ 2
  end,
  function(u)
    return 1.4 * (5 * u + 1):sin()
  end,
  function(u)
    return 6 * (u - 0.35):abs()
  end,
  function(u)
    return 0.55 * (2 * u):exp()
  end,
}

-- A function of the first `active` of the inputs' probabilities.
local function random_function(active, rough)
  local terms, order = {}, shuffled(lists.up_to(active))
  local decay = between(0.55, 1)
  for rank, input in ipairs(order) do
    local size = decay ^ rank * between(0.6, 1) * pick { -1, 1 }
    terms[rank] =
      { input = input, size = size, curve = math.random(2) == 1 and CURVES[1] or pick(CURVES) }
  end
  local joint = active > 1 and math.random() < 0.5 and between(2, 9) or 0
  local bent, frequency = math.random() < 0.25, between(6, 12)
  return function(u)
    local y = 0
    for _, term in ipairs(terms) do
      y = y + term.size * term.curve(u[term.input])
    end
    if active > 1 then
      y = y + joint * (u[order[1]] - 0.5) * (u[order[2]] - 0.5)
      y = rough and y / 2 + 1.5 * (frequency * u[order[1]] * u[order[active]]):sin() or y
    end
    return bent and (y / 2):exp() or y
  end
end

-- Jansen's estimate of each total, as a share of the variance with its noise.
local function true_totals(case)
  local both = uniforms(2048, 2 * case.count, "sobol")
  local a = lists.copy(both, case.count)
  local y = case.f(case.rounded(a))
  return lists.map(a, function(_, input)
    local moved = lists.copy(a)
    moved[input] = both[case.count + input]
    return ((case.f(case.rounded(moved)) - y) ^ 2):mean() / 2 / y:variance() / (1 + case.noise ^ 2)
  end)
end

local function add_output(case, values, name)
  table.insert(case.others, { name = name, values = values })
end

local function take_rows(case, rows)
  case.u = lists.map(case.u, function(column)
    return column:take(rows)
  end)
  case.n = #rows
end

-- Each kind may change the points (`design`), and then the finished columns (`columns`).
local KINDS = { siblings = {}, rough = {}, gradients = {}, mirror = {}, twin = {}, flags = {} }

function KINDS.siblings.columns(case)
  local shared = math.random(2) == 1 and standard(case.y) or standard(case.f(case.u))
  for _ = 1, math.random(3) do
    local own = standard(random_function(case.count)(case.u))
    add_output(
      case,
      between(0, 1.5) * shared + between(0.3, 1) * own + between(0, 0.3) * noise(case.n)
    )
  end
end

function KINDS.rough.columns(case)
  add_output(case, random_function(case.count, true)(case.u))
end

function KINDS.gradients.columns(case)
  for input = 1, case.active do
    local moved = lists.copy(case.u)
    moved[input] = moved[input] + 1e-6
    local slope = (case.f(moved) - case.f(case.u)) * 1e6
    if slope:sd() > 1e-3 then
      add_output(case, slope, math.random(2) == 1 and "d" .. case.output .. input or nil)
    end
  end
end

function KINDS.mirror.columns(case)
  local x = standard(case.x[math.random(case.count)])
  add_output(case, pick { -1, 1 } * x + between(0.03, 0.2) * standard(case.f(case.u)))
end

function KINDS.twin.columns(case)
  add_output(
    case,
    standard(case.y) + between(0.02, 0.2) * standard(random_function(case.count)(case.u))
  )
end

function KINDS.flags.columns(case)
  add_output(case, case.y:gt(case.y:quantile(between(0.5, 0.9))))
end

KINDS.counter = {
  columns = function(case)
    local steps = (uniforms(case.n, 1)[1] ^ 3 * math.random(1, 3)):floor() + 1
    local name = pick { "run", "id", "record", "case", "nr", "job_no" }
    table.insert(case.leading, { name = name, values = steps:cumsum() + pick { -1, 0, 1000 } })
  end,
}

KINDS.dependent = {
  design = function(case)
    local order, rho = shuffled(lists.up_to(case.count)), between(0.4, 0.9) * pick { -1, 1 }
    local a, b = order[1], order[2]
    local scores = rho * NORMAL:quantile(case.u[a])
      + math.sqrt(1 - rho ^ 2) * NORMAL:quantile(case.u[b])
    case.u[b], case.unjudged[a], case.unjudged[b] = NORMAL:cdf(scores), true, true
  end,
}

-- Measured, not drawn: the inputs share a few hidden causes, and one may be near a sum of others.
KINDS.observed = {
  rows = true,
  design = function(case)
    local causes, scores = {}, {}
    for cause = 1, math.random(3) do
      causes[cause] = noise(case.n)
    end
    local most_shared, is_skewed = between(0.3, 0.9), math.random(4) > 1
    for input = 1, case.count do
      local common, shared = 0, between(0.1, most_shared)
      for _, cause in ipairs(causes) do
        common = common + between(-1, 1) * cause
      end
      scores[input] = shared ^ 0.5 * standard(common) + (1 - shared) ^ 0.5 * noise(case.n)
      case.marginals[input] = is_skewed and MARGINALS[pick { 2, 2, 4, 4, 5, 6 }]()
        or case.marginals[input]
    end
    if case.count > 4 and math.random(3) == 1 then
      local order = shuffled(lists.up_to(case.count))
      scores[order[1]] = standard(scores[order[2]] + scores[order[3]] + 0.5 * noise(case.n))
    end
    for input, score in ipairs(scores) do
      case.u[input], case.unjudged[input] = NORMAL:cdf(score), true
    end
    case.noise = between(0.1, 1.2)
  end,
}

KINDS.identifiers = {
  rows = true,
  design = function(case)
    local policies = math.random(3, 5)
    local scenarios = math.max(case.n // policies, 15)
    local row, points = range(0, scenarios * policies - 1), uniforms(scenarios, case.count)
    case.ids, case.n = { row % scenarios, row // scenarios }, #row
    for input = 1, case.count do
      case.u[input] = points[input]:take(case.ids[input == 1 and 2 or 1] + 1)
    end
    case.unjudged[1] = true
  end,
  columns = function(case)
    local names = pick { { "scenario", "policy" }, { "point", "policy" }, { "draw", "design" } }
    for place, name in ipairs(names) do
      table.insert(case.between, { name = name, values = case.ids[place] })
    end
  end,
}

KINDS.seeds = {
  rows = true,
  design = function(case)
    local count = math.random(3, 10)
    local row = range(0, math.max(case.n // count, 20) * count - 1)
    take_rows(case, row // count + 1)
    case.seeds, case.noise = row % count + 1, between(0.2, 0.8)
  end,
  columns = function(case)
    case.y = case.y + 0.5 * case.y:sd() * noise(10):take(case.seeds)
    table.insert(
      case.between,
      { name = pick { "seed", "rep", "random_seed" }, values = case.seeds }
    )
  end,
}

KINDS.long = {
  rows = true,
  alone = true,
  design = function(case)
    case.steps = math.random(5, 7)
    local row = range(0, math.max(case.n // case.steps, 25) * case.steps - 1)
    take_rows(case, row // case.steps + 1)
    case.run, case.noise = row // case.steps + 1, 0
  end,
  columns = function(case)
    local time = range(0, case.n - 1) % case.steps + 1
    local own = between(0, 1.5) * case.y:sd() * noise(case.n):take(case.run)
    case.y, case.noise = (case.y + own) * (1 + time / 10), own:sd() / case.y:sd()
    table.insert(case.leading, { name = pick { "run", "sim", "id", "run_id" }, values = case.run })
    table.insert(case.between, { name = pick { "time", "step", "t", "year" }, values = time })
  end,
}

local function chain(n, rho)
  local steps, values = noise(n):list(), {}
  for row, step in ipairs(steps) do
    values[row] = row == 1 and step or rho * values[row - 1] + math.sqrt(1 - rho ^ 2) * step
  end
  return array(values)
end

KINDS.chain = {
  rows = true,
  design = function(case)
    case.n, case.rho = math.max(case.n, 200), 1 - 10 ^ between(-2.5, -1)
    for input = 1, case.count do
      case.u[input] = NORMAL:cdf(chain(case.n, case.rho))
    end
  end,
  columns = function(case)
    local size = between(0.5, 3)
    case.y, case.noise = case.y + size * case.y:sd() * chain(case.n, case.rho), size
  end,
}

KINDS.sweeps = {
  rows = true,
  alone = true,
  design = function(case)
    local steps = math.max(math.min(case.n // case.count, 21) // 2 * 2 + 1, 9)
    local row = range(0, steps * case.count - 1)
    for input = 1, case.count do
      case.u[input] = (row // steps):eq(input - 1):where((row % steps + 0.5) / steps, 0.5)
      case.marginals[input] = MARGINALS[1]()
    end
    case.n, case.noise = #row, 0
  end,
}

KINDS.fraction = {
  rows = true,
  alone = true,
  design = function(case)
    local bits = case.count > 5 and math.random(4, 5) or case.count > 3 and 3 or 2
    local row, masks = range(0, 2 ^ bits * pick { 1, 2 } - 1), shuffled(lists.up_to(2 ^ bits - 1))
    for input = 1, case.count do
      local sum = 0
      for bit = 0, bits - 1 do
        sum = sum + (masks[input] >> bit & 1) * (row // 2 ^ bit)
      end
      case.u[input] = sum % 2 * 0.8 + 0.1
      case.marginals[input] = MARGINALS[1]()
    end
    case.n = #row
    case.rounded = function(u)
      return lists.map(u, function(column)
        return column:gt(0.5) * 0.8 + 0.1
      end)
    end
  end,
}

-- A switch that matters much, as a new input.
local function add_switch(case, levels)
  local level = (uniforms(case.n, 1)[1] * #levels):floor()
  local jump = between(1.5, 4) * case.y:sd() * level:eq(0)
  case.noise = math.sqrt((1 + case.noise ^ 2) * (1 + jump:variance() / case.y:variance()) - 1)
  case.y = case.y + jump
  table.insert(case.switches, { values = array(levels):take(level + 1) })
  return level
end

KINDS.not_applicable = {
  early = true,
  columns = function(case)
    local off = add_switch(case, { "plain", "fancy", "mixed" }):eq(0)
    table.insert(case.switches, { values = off:where(0 / 0, uniforms(case.n, 1)[1]), inert = true })
  end,
}

KINDS.none_level = {
  early = true,
  columns = function(case)
    add_switch(case, pick { { 0 / 0, 5, 10, 20 }, { math.huge, 1, 2 }, { 0 / 0, "EU", "AS" } })
  end,
}

KINDS.failures = {
  late = true,
  columns = function(case)
    local by = math.random(2) == 1 and case.u[math.random(case.count)] or uniforms(case.n, 1)[1]
    local failed = by:gt(by:quantile(1 - between(0.03, 0.25)))
    local code = pick { -999, -9999, 1e30, 0 / 0, case.others[1] and -1 or 99999 }
    case.y = failed:where(code, case.y)
    for _, other in ipairs(case.others) do
      other.values = failed:where(code, other.values)
    end
  end,
}

KINDS.drift = {
  early = true,
  columns = function(case)
    local size = between(0.5, 3)
    case.y = case.y + size * case.y:sd() * standard(range(1, case.n))
    case.noise = math.sqrt((1 + case.noise ^ 2) * (1 + size ^ 2) - 1)
  end,
}

messy.kinds = {}
for name in pairs(KINDS) do
  table.insert(messy.kinds, name)
end
table.sort(messy.kinds)

local function random_kinds()
  local chosen, has_rows = {}, false
  for _, name in ipairs(lists.copy(shuffled(messy.kinds), math.random(3))) do
    if KINDS[name].alone and not chosen[1] then
      return { name }
    elseif not (KINDS[name].alone or KINDS[name].rows and has_rows) then
      has_rows = has_rows or KINDS[name].rows
      table.insert(chosen, name)
    end
  end
  return chosen
end

local function name_columns(case, words)
  local style = pick { "words", "words", "words", "letters", "numbered" }
  for position, input in ipairs(case.inputs) do
    input.name = style == "words" and table.remove(words)
      or style == "letters" and string.char(96 + position)
      or "x" .. position
  end
  for _, other in ipairs(case.others) do
    other.name = other.name or table.remove(words)
  end
end

local function arrange(case)
  local outputs = lists.concat({ { name = case.output, values = case.y } }, case.others)
  outputs = math.random(2) == 1 and shuffled(outputs) or outputs
  local place = math.random()
  if place < 0.7 then
    return lists.concat(case.leading, case.inputs, case.between, outputs), "last"
  elseif place < 0.92 then
    return lists.concat(case.leading, outputs, case.inputs, case.between), "first"
  end
  local split = math.random(#case.inputs - 1)
  local after = table.move(case.inputs, split + 1, #case.inputs, 1, {})
  return lists.concat(case.leading, lists.copy(case.inputs, split), outputs, after, case.between),
    "middle"
end

-- `kinds` is a list of messy.kinds, or nil for a random mixture; {} gives a plain table.
function messy.new(seed, kinds, most_rows)
  math.randomseed(seed)
  kinds = kinds or random_kinds()
  local words = shuffled(WORDS)
  local case =
    { kinds = kinds, others = {}, leading = {}, between = {}, switches = {}, unjudged = {} }
  case.n = math.floor(40 * ((most_rows or 5000) / 40) ^ math.random())
  case.count = math.random(3, math.min(12, case.n // 7))
  case.active = math.random(math.max(2, case.count // 2), case.count)
  case.f, case.noise = random_function(case.active), math.random(3) == 1 and between(0.05, 0.6) or 0
  case.output = math.random(3) == 1 and pick { "y", "output", "response" } or table.remove(words)
  case.u = uniforms(case.n, case.count, pick { "random", "random", "lhs", "sobol" })
  case.rounded = lists.copy
  local mixed = math.random(3) == 1
  local usual = math.random(4) == 1 and MARGINALS[2] or MARGINALS[1]
  case.marginals = lists.map(case.u, function()
    return (mixed and pick(MARGINALS) or usual)()
  end)
  for _, kind in ipairs(kinds) do
    if KINDS[kind].design then
      KINDS[kind].design(case)
    end
  end
  case.x = lists.map(case.u, function(u, input)
    local marginal = case.marginals[input]
    if marginal.atom_count then
      case.u[input], case.unjudged[input] =
        (marginal:quantile(u) - 0.5) / marginal.atom_count,
        input <= case.active or case.unjudged[input]
    end
    return marginal:quantile(u)
  end)
  case.y = case.f(case.u)
  case.y = case.y + case.noise * case.y:sd() * noise(case.n)
  for _, kind in
    ipairs(lists.sorted_by(kinds, function(name)
      return KINDS[name].late and 2 or (KINDS[name].early or KINDS[name].rows) and 0 or 1
    end))
  do
    if KINDS[kind].columns then
      KINDS[kind].columns(case)
    end
  end
  local totals = true_totals(case)
  case.inputs = lists.map(case.x, function(values, input)
    local is_judged = not case.unjudged[input]
    return {
      values = values,
      inert = is_judged and input > case.active,
      total = is_judged and totals[input],
    }
  end)
  for _, switch in ipairs(case.switches) do
    switch.total = not switch.inert and 0.1
    table.insert(case.inputs, switch)
  end
  case.inputs = shuffled(case.inputs)
  name_columns(case, words)
  local columns
  columns, case.place = arrange(case)
  case.runs = data.new(lists.map(columns, function(column)
    return { column.name, column.values }
  end))
  case.options = { y = math.random(2) == 1 and case.output or nil }
  return case
end

return messy
