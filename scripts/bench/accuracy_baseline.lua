-- Another version's errors and interval scores on a folder of the accuracy benchmark, as CSV.
--   OTHER/sobolab scripts/bench/accuracy_baseline.lua FOLDER > FOLDER/baseline.csv
local here = arg[0]:gsub("[^/]*$", "", 1)
local scores = dofile(here .. "accuracy_scores.lua")

print("function,size,sobolab,sobolab_score")
for _, case in ipairs(dofile(here .. "accuracy_cases.lua")(arg[1])) do
  local error, tally = 0, scores.new_tally()
  for seed, runs in ipairs(case.tables) do
    local found = analyze(runs, { seed = seed })
    error = error + scores.error(case, found.first, found.total) / #case.tables
    for _, kind in ipairs { "first", "total" } do
      scores.add(tally, case[kind], found[kind .. "_lo"], found[kind .. "_hi"])
    end
  end
  print(("%s,%s,%g,%g"):format(case.name, case.size, error, tally.score / tally.count))
end
