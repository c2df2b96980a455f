-- Runs test files and reports in TAP:  sobolab tests/support/run.lua FILE [PATTERN]
local folder = arg[0]:match("^(.*)/support/run%.lua$")
package.path = folder .. "/?.lua;" .. package.path

local t = require "support.test"
t.source = folder:match("^(.*)/tests$") or "."
dofile(arg[1])
os.exit(t.run(arg[2]), true)
