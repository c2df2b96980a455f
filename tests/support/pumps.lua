-- Runs of a pump with a category and three outputs, whose rankings are plain from the formulas.
return function(count, slips)
  local d = inputs({
    { "speed", dist.uniform(1, 3) },
    { "flow", dist.uniform(1, 3) },
    { "wear", dist.uniform(1, 3) },
    { "material", dist.choice { "steel", "iron" } },
  }):sample(count, { seed = 1 })
  local outputs = {
    head_m = (10 + 6 * d.speed + 3 * d.flow + 2 * d.material:eq("steel")):list(),
    power = (5 + d.speed + 2 * d.flow ^ 2):list(),
    noise_db = (60 + 4 * d.wear + d.speed):list(),
  }
  for row, output in pairs(slips or {}) do
    outputs[output][row] = 10 * outputs[output][row]
  end
  local all = d:with(outputs):select("speed,flow,wear,material,head_m,power,noise_db")
  return data.new(require("sobolab.base.lists").map(all.names, function(name)
    return { name, all:column(name) }
  end))
end
