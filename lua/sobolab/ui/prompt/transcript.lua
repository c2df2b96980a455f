-- The input so far, as a script.
local transcript = {}

local statements = { "-- Saved from the Sobolab prompt. Run it with: sobolab FILE" }
local saved = {}

---@param code string
function transcript.add(code)
  statements[#statements + 1] = code:find("^%s*%(") and ";" .. code or code
end

---Adds what ran before the prompt began.
---@param codes string[] from -e
---@param operands string[] a script and its arguments
function transcript.add_start(codes, operands)
  for _, code in ipairs(codes) do
    transcript.add("do\n" .. code .. "\nend")
  end
  local words = {}
  for position, operand in ipairs(operands) do
    words[position] = ("%q"):format(operand)
  end
  if words[1] then
    transcript.add(("arg = {[0] = %s}"):format(table.concat(words, ", ")))
    transcript.add("assert(loadfile(arg[0]))(table.unpack(arg))")
  end
end

---Adds input that failed after changing something, so that the script makes the same changes.
---@param code string
function transcript.add_failed(code)
  transcript.add("pcall(function() -- this ended in an error\n" .. code .. "\nend)")
end

---@param code string
function transcript.add_interrupted(code)
  transcript.add("-- Interrupted, and so not replayed:\n-- " .. code:gsub("\n", "\n-- "))
end

local function contents(path)
  local file <close> = io.open(path, "rb")
  return file and file:read(#(saved[path] or "") + 1)
end

---@param path string
---@return boolean? saved
---@return string? problem
function transcript.save(path)
  local script, existing = table.concat(statements, "\n") .. "\n", contents(path)
  if existing and existing ~= saved[path] then
    return nil, path .. " already exists; choose another name"
  end
  local file, problem = io.open(path, "wb")
  if not file then
    return nil, "cannot write " .. problem
  end
  local written, why = file:write(script)
  local closed, why_not = file:close()
  saved[path] = script
  return written and closed, ("cannot write %s: %s"):format(path, why or why_not)
end

return transcript
