-- Every public name has help, and every example in it runs.
local catalogue = require "sobolab.ui.help.catalogue"
local examples = require "support.examples"
local help = require "sobolab.ui.help"
local public = require "sobolab"
local t = require "support.test"

local function undocumented(holder, prefix, missing)
  for key, value in pairs(holder) do
    local entry = catalogue.named(prefix .. key)
    if type(value) == "table" and not entry then
      undocumented(value, prefix .. key .. ".", missing)
    elseif not (entry and entry.summary ~= "" and entry.usage[1]) then
      missing[#missing + 1] = prefix .. key
    end
  end
  return missing
end

t.test("every public name has a summary and an example", function()
  t.equal(table.concat(undocumented(public, "", {}), " "), "")
  t.equal(catalogue.strays, {})
end)

t.test("every method of a class that users meet has them too", function()
  local comments, missing = require "sobolab.ui.help.comments", {}
  for _, class in ipairs(catalogue.classes()) do
    local public_class = catalogue.members(class.name)[1]
    for _, comment in ipairs(public_class and comments.read(class.path) or {}) do
      local method = comment.code:match("^function " .. class.name .. ":(%a[%w_]*)")
      missing[#missing + 1] = method
          and not (comment.usage[1] and comment.summary ~= "")
          and class.name .. ":" .. method
        or nil
    end
  end
  t.equal(table.concat(missing, " "), "")
end)

for _, entry in
  ipairs(catalogue.select(function(entry)
    return entry.usage[1]
  end))
do
  t.test("the example of " .. entry.name, function()
    t.contains(help.about(entry.name), entry.usage[1]:match("[^\n]*"))
    local code = examples.script(entry.usage)
    examples.run({ t.write("example.lua", code) }, examples.folder(), code)
  end)
end

t.test("help finds functions, tables, objects and methods", function()
  t.contains(help.about(dist.gamma), "dist.gamma(shape, [scale]) -> Distribution")
  t.contains(help.about(dist), "dist.weibull")
  t.contains(help.about(dist.uniform(0, 1)), "Distribution:quantile")
  t.contains(help.about(dist.uniform(0, 1).cdf), "Distribution:cdf(x)")
  t.contains(help.about(array { 1 }), "Array:list")
  t.contains(help.about("Inputs:sample"), '"random"|"lhs"|"sobol"')
  t.contains(help.about(print), "lua.org")
  t.contains(help.about(), "loguniform")
end)

t.test("a question mark takes names, expressions and words", function()
  local run =
    t.sobolab({}, "law = dist.normal(0, 1)\n?law:cdf\n?maxima\ndist.beta?\n?sobl\ndist.gamma")
  t.contains(run.stdout, "Distribution:cdf(x)")
  t.contains(run.stdout, "dist.gumbel")
  t.contains(run.stdout, "dist.beta(2, 5)")
  t.contains(run.stdout, "?dist.gamma tells more")
  t.contains(run.stderr, "there is no help on sobl; did you mean sobol?")
end)
