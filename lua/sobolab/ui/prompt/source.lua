-- Making sense of what is typed: where an input ends, and whether it is an expression.
local source = {}

-- A quoted string goes on to another line only after a backslash.
local function wants_more(problem, code)
  if problem:find("unfinished string near <eof>$") then
    return code:find("\\z?$")
  end
  return problem:find("<eof>$") and not problem:find("syntax error near <eof>$")
end

---@param code string
---@return "expression"|"statements"|"incomplete"|"wrong"
function source.classify(code)
  local as_expression, expression_problem = load("return " .. code, "", "t")
  if as_expression then
    return load("return 0, " .. code, "", "t") and "expression" or "statements"
  end
  local as_statements, problem = load(code, "", "t")
  if as_statements then
    return "statements"
  end
  return (wants_more(expression_problem, code) or wants_more(problem, code)) and "incomplete"
    or "wrong"
end

-- The names that a declaration starts with, and what follows them.
local function declared_names(declaration)
  local names, rest = {}, "," .. declaration
  while rest:find("^%s*,%s*[%a_]") do
    names[#names + 1], rest = rest:match("^%s*,%s*([%w_]+)(.*)$")
    rest = rest:gsub("^%s*<%s*const%s*>", "")
  end
  return table.concat(names, ", "), rest
end

---A local would end with its input. So that a script can be typed line by line, those at the top
---level, which is where the code before them is complete, become globals.
---@param code string valid statements
---@return string
function source.keep_locals(code)
  local position = code:find("%f[%w_]local%s")
  while position do
    local head, declaration = code:sub(1, position - 1), code:match("^local%s+(.*)$", position)
    local names, rest = declared_names(declaration)
    local in_comment = load(head .. "?", "", "t")
    if load(head, "", "t") and not in_comment and not rest:find("^%s*<") then
      local bare = names ~= "function" and not rest:find("^%s*=")
      code = head .. names .. (bare and " = nil" or "") .. rest
    end
    position = code:find("%f[%w_]local%s", position + 1)
  end
  return code
end

local function continues(code, line)
  local state = source.classify(code)
  if state == "incomplete" or state == "wrong" then
    return state == "incomplete"
  end
  local dangling = line:find("^%s+[-~]") or source.classify(line) == "wrong"
  return dangling and source.classify(code .. "\n" .. line) ~= "wrong"
end

---Splits pasted text into the inputs that it would have been if typed.
---@param pasted string
---@return string[]
function source.split(pasted)
  local inputs = {}
  for line in (pasted .. "\n"):gmatch("(.-)\r?\n") do
    if inputs[1] and continues(inputs[#inputs], line) then
      inputs[#inputs] = inputs[#inputs] .. "\n" .. line
    elseif line:find("%S") then
      inputs[#inputs + 1] = line
    end
  end
  return inputs
end

return source
