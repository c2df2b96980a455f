-- Writes 400 runs of a made-up pump as CSV, for the explorer. Three values of head_m have been
-- mistyped, ten times too large.
local ROWS, SLIPS = 400, { 37, 208, 311 }

local d = inputs({
  { "speed_rpm", dist.uniform(900, 3000) },
  { "diameter_mm", dist.uniform(200, 320) },
  { "viscosity", dist.lognormal(0, 0.3) },
  { "flow", dist.uniform(10, 50) },
  { "material", dist.choice { "steel", "iron", "bronze" } },
}):sample(ROWS, { seed = 1 })
local scatter = inputs({ { "e", dist.normal(0, 1.5) } }):sample(ROWS, { seed = 2 }).e
local finish = 1 + 0.08 * d.material:eq("steel") - 0.05 * d.material:eq("iron")
local lift = 2.5 * finish * (d.speed_rpm / 1000) ^ 1.3 * (d.diameter_mm / 100) ^ 2
local head = (lift - 0.002 * d.flow ^ 2 + scatter):list()
for _, row in ipairs(SLIPS) do
  head[row] = 10 * head[row]
end

local columns = { { "run", range(1, ROWS) } }
for _, name in ipairs(d.names) do
  table.insert(columns, { name, d[name] })
end
table.insert(columns, { "head_m", head })
table.insert(columns, { "power_kw", d.flow * d.speed_rpm / 1000 * (1 + 0.1 * d.viscosity) })
table.insert(columns, { "noise_db", 60 + 8 * (d.flow / 8):sin() + d.diameter_mm / 20 })
data.new(columns):save("-")
