-- What each step of each lesson claims, as checks on the numbers that it shows. `at(values)` sets
-- those knobs, leaves the others as they start, and gives the numbers printed below the figure.
local t = require "support.test"

local claims = {}

local ISHIGAMI = { first = { x1 = 0.3139, x2 = 0.4424, x3 = 0 }, total_x3 = 0.2437 }

local function rising(...)
  local values = { ... }
  for position = 2, #values do
    assert(values[position - 1] < values[position], table.concat(values, ", ") .. " do not rise")
  end
end

claims.shares = {
  function(at)
    t.near(at({ runs = 100000 })[2], 13.845, 0.1)
  end,
  function(at)
    t.near(at({ input = "x2" })[1], 0, 0.05)
  end,
  function(at)
    local crest, trough = at { at = -1.5 }, at { at = 0 }
    t.near(crest[1], 7, 0.2)
    t.near(trough[1], 0, 0.2)
    rising(crest[2], crest[4])
  end,
  function(at)
    for input, share in pairs(ISHIGAMI.first) do
      t.near(at({ slices = 40, input = input })[3], share, 0.015, input)
    end
  end,
  function(at)
    t.equal(at({ input = "x3" })[2], 1)
    t.near(at({ runs = 16384 })[2], ISHIGAMI.first.x2, 0.02)
  end,
  function(at)
    t.near(at({})[4], ISHIGAMI.total_x3, 0.005)
    rising(at({})[1], at({ a = 5 })[1])
  end,
}

claims.total = {
  function(at)
    t.equal(at { b = 0 }, { 1, 1, 1 })
    t.equal(at { b = 2 }, { -1, 1, 3 })
  end,
  function(at)
    t.equal(at { b = 8 }, { 0 })
  end,
  function(at)
    t.near(at({})[1], 0.6, 0.02) -- the variances are 1/3, 1/3 and 1
    t.equal(at { input = "x4" }, { 0, 0 })
  end,
  function(at)
    t.equal(at {}, { 0.4, 1.6 })
    t.equal(at { b = 0 }, { 1, 1 })
  end,
  function(at)
    local variance, found = (4 / 3) ^ 8 - 1, at { p = 8 }
    t.near(found[1], 1 / 3 / variance, 0.001)
    t.near(found[2], 1 / 3 * (4 / 3) ^ 7 / variance, 0.001)
  end,
}

claims.sampling = {
  function(at)
    t.near(at({})[1], ISHIGAMI.first.x2, 0.05)
    t.near(at({ input = "x3" })[1], 0, 0.05)
  end,
  function(at)
    t.near(at({ n = 64 })[1] / at({ n = 256 })[1], 2, 0.3)
  end,
  function(at)
    t.near(at({})[1] / 64, 1 / 3, 0.08)
    t.near(at({ design = "lhs" })[1] / 64, 1 / 3, 0.08)
    t.equal(at({ design = "sobol" })[1], 0)
  end,
  function(at)
    for _, model in ipairs { "ishigami", "friedman", "wing_weight" } do
      local slopes = at { model = model }
      t.near(slopes[1], -0.5, 0.1, model)
      t.between(slopes[2], -1.5, -0.85, model)
    end
  end,
  function(at)
    rising(at({ p = 16 })[1], 1.5, at({ p = 4 })[1], 20, at({})[1])
  end,
}

claims.mars = {
  function(at)
    local best = at({ knot = 0.6 })[5]
    rising(at({ knot = 0.5 })[5], best)
    rising(at({ knot = 0.7 })[5], best)
  end,
  function(at)
    rising(at({ terms = 1 })[2], at({})[2], at({ terms = 5 })[2], 0.95, at({ terms = 12 })[2])
  end,
  function(at)
    local usual = at {}
    rising(usual[2], usual[3])
    rising(at({ noise = 4 })[1], usual[1], at({ noise = 1 })[1])
  end,
  function(at)
    rising(at({})[1], 0.75, 0.99, at({ degree = 2 })[1])
  end,
  function(at)
    local first, second, last = at {}, at { terms = 5 }, at { terms = 31 }
    t.equal({ first[2], first[3], second[4] }, { 1, 0, 0 })
    rising(0, second[3])
    t.near(last[4], ISHIGAMI.total_x3, 0.02)
    rising(last[5], 0.05, second[5], first[5])
  end,
}

claims.wrong = {
  function(at)
    t.between(at({ n = 3000 })[1], 53, 56)
    t.between(at({ n = 10000 })[1], 54, 56)
  end,
  function(at)
    rising(at({})[1], 10)
    rising(at({ input = "x3", n = 10000 })[1], at({ input = "x3" })[1] / 2)
  end,
  function(at)
    local raw, rescaled = at {}, at { rescale = "on" }
    t.near(raw[2], raw[1] / 0.5611, 0.02)
    t.near(raw[4], raw[3], 0.3)
    t.near(rescaled[2], rescaled[1], 0.02)
  end,
  function(at)
    local errors = at {}
    rising(0.9 * errors[2], errors[6], errors[2])
    rising(errors[7], errors[3] / 3)
    rising(at({ a = 1 })[6], errors[6])
  end,
  function(at)
    t.near(at({})[2], 0, 0.02)
    t.near(at({ degree = 2 })[2], ISHIGAMI.total_x3, 0.02)
  end,
}

claims.failure = {
  function(at)
    t.near(at({})[2], 6 / 7, 0.02) -- the variances are 1/2 and 1/12
    local lost = at { waves = 16 }
    t.equal(lost[1], 0.86)
    t.between(lost[2], 0, 0.3)
  end,
  function(at)
    local flattered = at { waves = 32 }
    rising(flattered[2], 0.15, 0.7, flattered[1], at({})[2])
  end,
  function(at)
    rising(at({})[2], 15, 90, at({ model = "oscillatory" })[2])
  end,
  function(at)
    t.equal(at {}, { 0, 0.86, 0 })
    t.near(at({ n = 3000 })[3], 0.86, 0.03)
  end,
  function(at)
    local few, many = at {}, at { n = 200 }
    t.between(few[4], few[2], few[3])
    t.between(many[4], many[2] - 0.01, many[3] + 0.01)
    rising(many[3] - many[2], (few[3] - few[2]) / 3)
  end,
}

claims.derivatives = {
  function(at)
    for _, beta in ipairs { 1, 2, 4 } do
      t.equal(at { beta = beta }, { 0.125, math.floor(2 * (math.pi * beta) ^ 2 + 0.5) })
    end
  end,
  function(at)
    local even, uneven = at { beta = 1 }, at { beta = 6 }
    t.equal({ even[2], uneven[1] }, { even[1], even[1] })
    t.near(uneven[2] / (4 * uneven[1]), 36 / 39, 0.02)
  end,
  function(at)
    for _, beta in ipairs { -0.5, 0, 2 } do
      local both = at { beta = beta }
      t.equal(both[1], both[2])
    end
  end,
  function(at)
    local half_wave, many = at {}, at { beta = 5 }
    t.equal(half_wave[1], half_wave[2])
    t.near(many[2] / many[1], 25, 0.5)
  end,
  function(at)
    local slopes = at { beta = 3 }
    t.equal({ slopes[1], slopes[3] }, { 0, 12 })
    t.between(slopes[2], 3, 12)
  end,
}

claims.dependence = {
  function(at)
    t.near(at({ rho = -0.95 })[1], 0.1, 0.06)
    t.near(at({ rho = 0.95 })[1], 3.9, 0.15)
  end,
  function(at)
    t.near(at({ rho = 0 })[1], 0, 0.01)
    t.near(at({ rho = 0.9 })[1], 0.81 / 2, 0.02)
  end,
  function(at)
    for _, rho in ipairs { 0.5, 0.99 } do
      local found = at { rho = rho }
      t.near(found[1], (1 + rho) ^ 2 / (3 + 2 * rho), 0.02)
      t.near(found[2], (1 - rho ^ 2) / (3 + 2 * rho), 0.02)
    end
  end,
  function(at)
    local sums = at {}
    t.near(sums[1], (2 * 1.9 ^ 2 + 1) / 4.8, 0.03)
    t.near(sums[2], (2 * 0.19 + 1) / 4.8, 0.03)
    t.near(sums[3], 1, 0.011)
  end,
  function(at)
    for _, rho in ipairs { 0.9, -0.9 } do
      local found, share = at { rho = rho }, (2 + 2 * rho) / (3 + 2 * rho)
      t.near(found[1], share, 0.02)
      t.near(found[2], share, 0.02)
    end
  end,
}

-- With b = 4 the parts' variances are (1 + b/2)^2 / 12, 4/45 + (b/2)^2 / 12 and b^2 / 144.
local PARTS = { f1 = 0.75, f2 = 4 / 45 + 1 / 3, f12 = 1 / 9 }

claims.anova = {
  function(at)
    for part, variance in pairs(PARTS) do
      t.near(at { part = part }, { 0, variance }, 0.006, part)
    end
  end,
  function(at)
    t.near(at { terms = 3 }, { PARTS.f12 }, 0.006)
    t.equal(at { terms = 4 }, { 0 })
  end,
  function(at)
    local whole = PARTS.f1 + PARTS.f2 + PARTS.f12
    t.near(at {}, { PARTS.f1, PARTS.f2, PARTS.f12, whole, whole }, 0.002)
  end,
  function(at)
    t.equal(at {}, { 0.04 }) -- 1 / (1 + 6 centre^2)
    t.equal(at { centre = 0 }, { 1 })
  end,
  function(at)
    t.near(at { input = "x3" }, { 0, 76 / 121, 76 / 121 }, 0.006)
  end,
}

claims.table = {
  function(at)
    t.equal({ table.unpack(at {}, 1, 2) }, { 100, 7 })
  end,
  function(at)
    t.between(at({})[1], 0.9, 1)
  end,
  function(at)
    local all, few = at {}, at { percent = 40 }
    t.between(fn.piston():truth().total.S, all[1], all[2])
    rising(all[2] - all[1], few[2] - few[1])
  end,
  function(at)
    t.between(at({})[1], 2, 3.5)
  end,
  function(at)
    t.equal(at {}, { 3, 7 }) -- the three whose true totals are under 0.002
  end,
}

return claims
