std = "lua54"
max_line_length = 100
exclude_files = {"build/"}

-- Scripts and tests see the public names as globals: one for each entry of lua/sobolab/api.
local public = {}
for entry in io.popen("ls lua/sobolab/api"):lines() do
  public[#public + 1] = entry:gsub("%.lua$", "")
end
files["scripts/"] = {read_globals = public}
files["tests/"] = {read_globals = public}
