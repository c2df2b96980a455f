local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local t = require "support.test"

local given = inputs { { "wood", dist.choice { "oak", "ash" } }, { "x", dist.uniform(0, 1) } }

local function define(eval, block)
  return fn.define { inputs = given, eval = eval, block = block }
end

t.test("categories arrive as names, from samples and from estimators", function()
  local by_row = define(function(wood, x)
    return (wood == "ash" and 2 or 1) * x
  end)
  local by_block = define(function(wood, x)
    return where(wood:eq("ash"), 2, 1) * x
  end, true)
  local truth = fn.formula("where(wood == 'ash', 2, 1) * x", { inputs = given })
  for _, f in ipairs { by_row, by_block } do
    t.equal(f("ash", 3), 6)
    t.equal(l2(f, truth), 0)
    t.near(sobol(f, { n = 4096 }).total, truth:truth().total, 0.01)
  end
end)

t.test("parameters come last, and can be changed", function()
  local f = fn.define {
    inputs = given,
    params = { k = 2 },
    eval = function(_, x, params)
      return params.k * x
    end,
  }
  t.equal({ f("oak", 3), f:with({ k = 5 })("oak", 3) }, { 6, 15 })
  t.raises("with has no option", f.with, f, { q = 1 })
end)

t.test("a row with a missing value gives a missing output, and no call", function()
  local f = define(function(wood, x)
    return #wood + assert(x == x and x)
  end)
  t.equal(f({ "oak", 0 / 0, "ash" }, { 0 / 0, 1, 2 }):list(), { 0 / 0, 0 / 0, 5 })
end)

t.test("a failure is reported with its inputs", function()
  local rows = { wood = "ash", x = range(1, 1000) }
  local function fails(message, eval, block)
    t.raises(message, model.methods.predict, define(eval, block), rows)
  end
  fails("failed at wood = ash, x = 701: too big", function(_, x)
    return x > 700 and error("too big", 0) or x
  end)
  fails("failed at wood = ash, x = 701: too big", function(_, x)
    return x:max() > 700 and error("too big", 0) or x
  end, true)
  fails("returned nil at wood = ash, x = 3", function(_, x)
    return x < 3 and x or nil
  end)
  fails('returned "ash" at wood = ash, x = 1', tostring)
  fails("returned nan at wood = ash, x = 6", function(_, x)
    return math.sqrt(5 - x)
  end, true)
  fails("write where(", function(_, x)
    return x > 0.5 and 1 or 0
  end, true)
  fails("write where(", function(wood, x)
    return wood == "ash" and 2 * x or x
  end, true)
  fails("returned 1 values for 256 rows", function()
    return { 1 }
  end, true)
  t.raises("eval must be a function", fn.define, { inputs = given })
end)

t.test("a slow function gives way after each row", function()
  local calls = 0
  local slow = define(function(_, x)
    local finish = job.now() + 0.012
    calls = calls + 1
    repeat
    until job.now() > finish
    return x
  end)
  local task <close> = job.task(function()
    return slow:sample(1000)
  end)
  while calls == 0 and not task:resume() do
    job.wait(0.001)
  end
  task:resume()
  t.equal({ calls, task.done }, { 2, false })
end)
