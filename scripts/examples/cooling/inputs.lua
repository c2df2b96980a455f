-- What is uncertain about a cup of coffee.
return inputs {
  { "start", dist.uniform(80, 95) }, -- degrees Celsius
  { "room", dist.normal(21, 2) },
  { "volume", dist.uniform(200, 350) }, -- millilitres
  { "radius", dist.uniform(3.5, 4.5) }, -- centimetres
  { "draught", dist.triangular(0, 0.2, 1) }, -- metres a second
  { "humidity", dist.uniform(0.3, 0.7) },
  { "material", dist.choice { "china", "paper", "foam" } },
}
