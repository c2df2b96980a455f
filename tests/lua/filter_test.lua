local t = require "support.test"
local tables = require "sobolab.data.table"

local NA = 0 / 0
local d = data.new {
  { "n", { 1, 2, 3, 4, 5 } },
  { "head (m)", { 10, 200, NA, 40, 50 } },
  { "material", { "steel", "iron", "steel", NA, "brass" } },
  { "size", { "1", "2", "1", "10", "2" } },
}

t.test("text picks rows by numbers and categories", function()
  for test, wanted in pairs {
    ["`head (m)` < 100"] = { 1, 4, 5 },
    ['material == "steel"'] = { 1, 3 },
    ["'steel' != Material"] = { 2, 5 },
    ["size == 2"] = { 2, 5 },
    ["not `head (m)` < 100"] = { 2 },
    ["`head (m)` > 100 or n == 3"] = { 2, 3 },
    ["not (`head (m)` > 100 and n == 2)"] = { 1, 3, 4, 5 },
    ["missing(material) || missing(`head (m)`)"] = { 3, 4 },
    ["abs(n - 3) * 2 >= max(n, 2)"] = { 1, 2 },
    ["n > 9"] = {},
  } do
    t.equal(d:filter(test).n:list(), wanted, test)
  end
end)

t.test("it agrees with the same test in Lua, on random rows", function()
  local runs = fn.ishigami():sample(300, { seed = 4 })
  local wanted = runs:filter(function(row)
    return row.x1 > 0 and row.x2 ^ 2 >= 1 or row.y - row.x3 <= -2
  end)
  t.between(#wanted, 50, 250)
  t.near(runs:filter("x1 > 0 and not x2^2 < 1 or y - x3 <= -2").y, wanted.y, 0)
end)

t.test("a slip names its cause, and runs no code", function()
  for test, cause in pairs {
    ['material = "steel"'] = "write ==",
    ["material == steel"] = 'write "steel"',
    ['material == "stel"'] = "not among the categories steel, iron and brass",
    ["material < 3"] = "material is text",
    ['n == "one"'] = "cannot be compared with text",
    ["head < 3"] = "write `head (m)`",
    ["n + 1"] = "write a test",
    ["1 < n < 3"] = "filter: comparisons do not chain",
    ["n <"] = "filter: expected a number",
    ["os.exit(1) > 0"] = "filter:",
    ["abs(n, n) > 0"] = "abs takes 1 value",
  } do
    t.raises(cause, d.filter, d, test)
  end
end)

t.test("drop_rows leaves the others, and numbered rows keep their numbers", function()
  t.equal(d:drop_rows({ 4, 2, 2 }).n:list(), { 1, 3, 5 })
  t.equal(#d:drop_rows {}, 5)
  t.raises("9", d.drop_rows, d, { 9 })
  local kept = tables.numbered(d):drop_rows({ 1 }):filter("n ~= 3"):select("size")
  t.equal(kept.row_numbers:list(), { 2, 4, 5 })
end)
