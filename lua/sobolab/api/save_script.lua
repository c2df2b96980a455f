local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local transcript = require "sobolab.ui.prompt.transcript"

---Saves what you have typed at the prompt as a script that replays it, random draws included. It
---replaces a file only if that is an unedited script from this same prompt.
---@param path string
---@usage save_script("so-far.lua")
return function(path)
  local saved, problem = transcript.save(check.string(path, "save_script: the path"))
  if not saved then
    failure.raise("save_script: %s", problem)
  end
end
