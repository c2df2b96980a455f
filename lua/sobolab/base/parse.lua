-- From the text of a formula to its syntax tree, by precedence climbing.
local failure = require "sobolab.base.failure"
local text = require "sobolab.base.text"

local parse = {}

---@class Syntax a node of the tree; its list part holds its children
---@field kind "number"|"string"|"name"|"index"|"call"|"operator"|"loop"
---@field at integer the byte of the formula where it starts
---@field name? string
---@field value? number|string

local DEEPEST = 150
local SHOWN = 30 -- characters of context on each side of a mistake

local function fail(label, source, at, format, ...)
  local before = text.safe(source:sub(1, at - 1):sub(-400):match("[^\n]*$"):gsub("%s", " "))
  local after = text.safe(source:sub(at, at + 400):match("^[^\n]*"):gsub("%s", " "))
  if utf8.len(before) > SHOWN + 3 then
    before = "..." .. before:sub(utf8.offset(before, -SHOWN))
  end
  failure.raise(
    "%s: %s, at character %d\n  %s\n  %s^",
    label,
    text.safe(format:format(...)),
    utf8.len(source, 1, at - 1) and utf8.len(source, 1, at - 1) + 1 or at,
    before .. text.cut(after, SHOWN),
    (" "):rep(text.width(before))
  )
end

---Raises an error that shows the formula, with a caret under byte `at`.
---@param source string
---@param at integer
---@param format string
---@param ... any
function parse.fail(source, at, format, ...)
  fail("formula", source, at, format, ...)
end

local SYNONYMS = { ["**"] = "^", ["!="] = "~=", ["&&"] = "and", ["||"] = "or", ["!"] = "not" }
local KEYWORDS = { ["and"] = true, ["or"] = true, ["not"] = true }
local PAIRS = { ["<="] = true, [">="] = true, ["=="] = true, ["~="] = true }

-- Letters beyond ASCII may be in a name, but not signs such as a pasted minus, dot or square.
local function read_name(label, source, at)
  local word = source:match("^math%.([%a_][%w_]*)", at)
  if word then
    return word, #word + #"math."
  end
  word = source:match("^[%a_\x80-\xff][%w_\x80-\xff]*", at)
  local sign = word and (word:find("[\xc2\xe2]") or word:find("\xc3[\x97\xb7]"))
  if sign then
    local character = word:match(utf8.charpattern, sign)
    fail(label, source, at + sign - 1, "%s has no meaning here; type + - * / or ^", character)
  end
  return word, word and #word
end

-- The kind, the value and the length of the token at `at`.
local function read_token(label, source, at)
  local digits = source:match("^%d+%.?%d*", at) or source:match("^%.%d+", at)
  if digits then
    digits = digits .. (source:match("^[eE][+-]?%d+", at + #digits) or "")
    return "number", tonumber(digits) + 0.0, #digits
  end
  local name, length = read_name(label, source, at)
  if name then
    return KEYWORDS[name] and name or "name", name, length
  end
  local mark, two = source:sub(at, at), source:sub(at, at + 1)
  if mark:find("[\"'`]") then
    local close = source:find(mark, at + 1, true) or fail(label, source, at, "this is never closed")
    return mark == "`" and "name" or "string", source:sub(at + 1, close - 1), close - at + 1
  end
  mark = (PAIRS[two] or SYNONYMS[two]) and two or mark
  return SYNONYMS[mark] or mark, mark, #mark
end

local Parser = {}
Parser.__index = Parser

-- Moves on, and returns the token that was current.
function Parser:advance()
  local passed, at = self.token, self.source:find("%S", self.at)
  if at then
    local kind, value, length = read_token(self.label, self.source, at)
    self.token, self.at = { kind = kind, value = value, at = at }, at + length
  else
    self.token = { kind = "end", at = self.at }
  end
  return passed
end

function Parser:accept(kind)
  return self.token.kind == kind and self:advance()
end

function Parser:unexpected(wanted)
  local token = self.token
  local found = token.kind == "end" and "the end" or self.source:sub(token.at, self.at - 1)
  fail(self.label, self.source, token.at, "expected %s, but found %s", wanted, found:sub(1, 40))
end

function Parser:expect(kind, wanted)
  return self:accept(kind) or self:unexpected(wanted or kind)
end

-- Reads `name =` if that is what comes.
function Parser:assigned_name()
  if self.token.kind == "name" and self.source:find("^%s*=[^=]", self.at) then
    local name = self:advance()
    self:advance()
    return name
  end
end

function Parser:call(name)
  local counter = self:assigned_name()
  local node = { kind = counter and "loop" or "call", name = name.value, at = name.at }
  node.counter = counter and counter.value
  repeat
    node[#node + 1] = self:expression(0)
  until not self:accept(",")
  self:expect(")", "an operator, a comma or )")
  return node
end

local COMPARING, UNARY = 4, 7

-- For each operator: its operation, and how tightly it binds.
local INFIX = {
  ["?"] = { "where", 1 },
  ["or"] = { "or", 2 },
  ["and"] = { "and", 3 },
  ["<"] = { "lt", COMPARING },
  ["<="] = { "le", COMPARING },
  [">"] = { "gt", COMPARING },
  [">="] = { "ge", COMPARING },
  ["=="] = { "eq", COMPARING },
  ["~="] = { "ne", COMPARING },
  ["+"] = { "add", 5 },
  ["-"] = { "sub", 5 },
  ["*"] = { "mul", 6 },
  ["/"] = { "div", 6 },
  ["%"] = { "mod", 6 },
  ["^"] = { "pow", 8 },
}

function Parser:operand()
  local token = self.token
  if self:accept("number") or self:accept("string") then
    return token
  elseif self:accept("-") then
    return { kind = "operator", name = "neg", at = token.at, self:expression(UNARY) }
  elseif self:accept("+") then
    return self:expression(UNARY)
  elseif self:accept("not") then
    return { kind = "operator", name = "not", at = token.at, self:expression(COMPARING - 1) }
  elseif self:accept("(") then
    local inner = self:expression(0)
    self:expect(")", "an operator or )")
    return inner
  end
  self:expect("name", "a number, a name or (")
  if self:accept("(") then
    return self:call(token)
  elseif self:accept("[") then
    local node = { kind = "index", name = token.value, at = token.at, self:expression(0) }
    self:expect("]", "an operator or ]")
    return node
  end
  return { kind = "name", name = token.value, at = token.at }
end

-- An expression whose operators bind more tightly than `floor`.
function Parser:expression(floor)
  self.depth = self.depth + 1
  if self.depth > DEEPEST then
    fail(self.label, self.source, self.token.at, "this is nested more than %d deep", DEEPEST)
  end
  local left, previous = self:operand(), nil
  while INFIX[self.token.kind] and INFIX[self.token.kind][2] > floor do
    local name, tightness = table.unpack(INFIX[self.token.kind])
    local node = { kind = "operator", name = name, at = self:advance().at, left }
    if tightness == COMPARING and previous == COMPARING then
      fail(self.label, self.source, node.at, "comparisons do not chain; write a < x and x < b")
    elseif name == "where" then
      node[2] = self:expression(0)
      self:expect(":", "an operator or :")
    end
    local from_the_right = name == "pow" or name == "where"
    node[#node + 1] = self:expression(from_the_right and tightness - 1 or tightness)
    left, previous = node, tightness
  end
  self.depth = self.depth - 1
  return left
end

---The statements of a formula. Each but the last has a name, and the last is its value.
---@param source string
---@param label? string what errors call it
---@return {name: string?, at: integer, value: Syntax}[]
function parse.statements(source, label)
  local parser, statements = setmetatable({ source = source, at = 1, depth = 0 }, Parser), {}
  parser.label = label or "formula"
  parser:advance()
  repeat
    local at, name = parser.token.at, parser:assigned_name()
    statements[#statements + 1] =
      { name = name and name.value, at = at, value = parser:expression(0) }
  until not parser:accept(";") or not name or parser.token.kind == "end"
  parser:expect("end", statements[#statements].name and "an operator or ;" or "an operator")
  return statements
end

return parse
