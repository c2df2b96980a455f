local t = require "support.test"

local NAN = 0 / 0
local CLEAN = { a = { 0.5, 1250.25, -3, 4e-5 }, b = { 10, 20, 35, 5 }, y = { 1.5, 2.25, 3, 4.125 } }

local function read(content, options)
  return data.read(t.write("table.csv", content), options)
end

local function as_lists(d)
  local lists = {}
  for position, name in ipairs(d.names) do
    lists[name] = d.columns[position]:list()
  end
  return lists
end

local ROWS = "0.5,10,1.5\n1250.25,20,2.25\n-3,35,3\n4e-5,5,4.125\n"
local PLAIN = "a,b,y\n" .. ROWS

local function numbered(format, first)
  local count = first - 1
  return (
    ROWS:gsub("[^\n]+", function(line)
      count = count + 1
      return format:format(count) .. line
    end)
  )
end

local SAME = {
  ["CRLF"] = PLAIN:gsub("\n", "\r\n"),
  ["CR"] = PLAIN:gsub("\n", "\r"),
  ["no last line end"] = PLAIN:sub(1, -2),
  ["tabs, with a trailing one"] = PLAIN:gsub(",", "\t"):gsub("\n", "\t\n"),
  ["comma then space"] = PLAIN:gsub(",", ", "),
  ["aligned with tabs and spaces"] = PLAIN:gsub(",", " \t\t "):gsub("\n", "\n  "),
  ["every field quoted"] = PLAIN:gsub("[^,\n]+", '"%0"'),
  ["European Excel"] = "\u{feff}sep=;\r\n" .. PLAIN:gsub(",", ";"):gsub("%.", ","),
  ["decimal commas between spaces"] = PLAIN:gsub(",", " "):gsub("%.", ","),
  ["quoted decimal commas"] = PLAIN:gsub("([%d]+)%.(%d+)", '"%1,%2"'),
  ["thousands"] = PLAIN:gsub("1250", '"1,250'):gsub("%.25,20", '.25",20'),
  ["European thousands"] = PLAIN:gsub(",", ";"):gsub("%.", ","):gsub("1250", "1.250"),
  ["percent, currency and a minus sign"] = PLAIN:gsub("0%.5", "50%%")
    :gsub("35", "$35")
    :gsub("%-3", "−3"),
  ["titles, units and blank rows"] = "Study 12,,\nby: A,2020,\n,,\na,b,y\n[m],kg,-\n\n"
    .. ROWS:gsub("\n", "\n,,\n"),
  ["a title of as many words"] = "Some nice runs\n" .. PLAIN:gsub(",", " "),
  ["comments"] = "# made today\n" .. PLAIN:gsub("%-3", "# 1,2,3\n#0.1,2,3\n-3"),
  ["numpy's header"] = "# a b y\n" .. ROWS:gsub(",", " "),
  ["Fortran"] = "   a    b    y\n"
    .. ROWS:gsub("4e%-5", "0.4D-04"):gsub("35", "3.5+001"):gsub(",", "   "),
  ["two files joined"] = PLAIN:gsub("%-3", "a,b,y\n-3"),
  ["Markdown"] = PLAIN:gsub("y\n", "y\n---,---,---\n"):gsub(",", " | "):gsub("[^\n]+", "| %0 |"),
  ["a footer"] = PLAIN .. "\nTotal,70,10.875\nElapsed: 3 s\n",
  ["a last line cut short"] = PLAIN .. "0.7,1",
}

t.test("every way to save a table gives the same columns", function()
  for shape, content in pairs(SAME) do
    t.equal(as_lists(read(content)), CLEAN, shape)
  end
end)

t.test("row names and counters of pandas, R and Dakota are no inputs", function()
  for shape, content in pairs {
    pandas = ",a,b,y\n" .. numbered("%d,", 0),
    ["write.csv"] = '"","a","b","y"\n' .. numbered('"%d",', 1),
    ["write.table"] = ('"a","b","y"\n' .. numbered('"car %d",', 1)):gsub(",", " "),
    Dakota = ("%eval_id interface,a,b,y \n" .. numbered("%d,NO_ID,", 1)):gsub(",", "    "),
    counter = "Run,a,b,y\n" .. numbered("%d0,", 1),
  } do
    local d = read(content)
    t.equal(as_lists(d:select("a,b,y")), CLEAN, shape)
    t.equal({ d.roles.x, d.roles.y }, { { "a", "b" }, { "y" } }, shape)
  end
end)

t.test("names may repeat, be numbers, hold spaces, or be absent", function()
  t.equal(read("a,a,a_2\n" .. ROWS).names, { "a", "a_3", "a_2" })
  t.equal(read("load {kN},t 1,0.5\n" .. ROWS).names, { "load {kN}", "t 1", "0.5" })
  t.equal(read("load (kN)  b  y\n" .. ROWS:gsub(",", " ")).names, { "load (kN)", "b", "y" })
  t.equal(read("0,1,2\n" .. ROWS:rep(2)).names, { "0", "1", "2" })
  t.equal(read(ROWS).names, { "x1", "x2", "x3" })
  t.equal(#read("1,2,3\n2,2,3\n1,3,3\n1,2,4\n2,3,4\n"), 5)
  t.equal(#read(ROWS, { header = true }), 3)
  t.equal(read("y\n1,5\n2,25\n").y:list(), { 1.5, 2.25 })
  t.equal(read(PLAIN):column("Y"):list(), CLEAN.y)
end)

t.test("missing values, booleans and categories", function()
  local d = read(
    'v,ok,kind\nNA,True,None\n#DIV/0!,FALSE,"a\n""b"""\n,true,NA\n'
      .. "-inf,,#2\n-,false,None\n1,true,x\n"
  )
  t.equal(as_lists(d), {
    v = { NAN, NAN, NAN, -math.huge, NAN, 1 },
    ok = { 1, 0, 1, NAN, 0, 1 },
    kind = { "None", 'a\n"b"', NAN, "#2", "None", "x" },
  })
  t.equal(
    read("a,b\n1,-999\n2,failed\n3,4\n", { missing = { -999, "failed" } }).b:list(),
    { NAN, NAN, 4 }
  )
  t.equal(read("a,b\n1,2\n2,auto\n", { categories = "b" }).b:list(), { "2", "auto" })
  t.equal(read("a,b\n1,steel\n2,Steel.\n3,steel\n4,Aa\n5,aa\n").b:levels(), { "steel", "Aa", "aa" })
end)

t.test("damage is named by line and column, with a cure", function()
  t.raises('line 4, column b: "oops" is not a number; correct it', read, (PLAIN:gsub("35", "oops")))
  t.raises('line 1, column x2: "oops"', read, "0.31257,oops,0.1\n" .. ROWS)
  t.raises('line 2, column y: "crash"', read, "k,y\nsteel,crash\noak,5\noak,2\n")
  t.raises("line 3: the row ends before column y", read, (PLAIN:gsub(",20", "")))
  t.raises("line 3: there are 4 fields, but 3 columns", read, (PLAIN:gsub(",20", ",20,1")))
  t.raises("line 3: a quote is never closed", read, 'a,b\n1,x\n2,"y\n3,z\n')
  t.raises("line 1: there are 4 names, but line 2 has 3", read, "a b c d\n" .. ROWS:gsub(",", " "))
  t.raises("line 2, column 1: 1,234 may hold", read, "a\tb\n1,234\t1\n5,678\t2\n")
  t.equal(read("a\tb\n1,234\t1\n5,678\t2\n", { decimal = "point" }).a:list(), { 1234, 5678 })
  t.raises("line 1, column 2: this is not UTF-8", read, "a,\xe9\n1,2\n")
  t.raises("line 3, column b: this is not UTF-8", read, "a,b\n1,x\n2,\xe9\n")
  t.raises("line 1: this is not UTF-8", read, "\xff\xfea\0,\0b\0")
  t.raises("has no rows", read, "")
  t.raises("has no rows below its header", read, "a,b\n")
  t.raises("No such file", data.read, t.path("absent.csv"))
  t.raises("Is a directory", data.read, t.path(""))
  t.equal(#read(PLAIN:gsub("35", "oops"), { skip = "b" }), 4)
  local failed = {}
  for row = 1, 50 do
    failed[row] = row .. "," .. (row % 3 == 0 and row / 7 or "crash")
  end
  t.raises('line 2, column y: "crash"', read, "a,y\n" .. table.concat(failed, "\n"))
end)

t.test("limits give a quick refusal", function()
  t.raises("over 20,000 columns", read, (("1,"):rep(20001) .. "1\n"):rep(2))
  t.raises("line 2: the line is over 16 MB", read, "a\n" .. ("1"):rep(17 << 20))
  t.raises("not UTF-8", data.read, "/dev/zero")
  if not t.sanitized then -- the sanitizers need more address space than any such limit
    local path = t.write("sparse.csv", (("1,"):rep(999) .. "1\n"):rep(3) .. ("\n"):rep(300000))
    local run = t.shell("ulimit -v 1000000; " .. t.command { "analyze", path })
    t.contains(run.stderr, "not enough memory for 300003 rows of 1000 columns")
  end
end)

local function random_double()
  local value = string.unpack("d", string.pack("i8", math.random(0)))
  return value - value == 0 and value or 0.0
end

t.test("numbers are rounded as strtod rounds them", function()
  local written = {
    "9007199254740993",
    "9007199254740993.0000000000000000000001",
    "1e23",
    "4.9e-324",
    "2.4e-324",
    "1.7976931348623158e308",
    "1.8e308",
    "2.2250738585072011e-308",
    "0." .. ("0"):rep(900) .. "1e901",
    "9007199254740993." .. ("0"):rep(900) .. "1",
    "0e999999999999999999999",
  }
  for _ = 1, t.sanitized and 5000 or 40000 do
    local value = math.random(3) == 1 and random_double()
      or math.random() * 10.0 ^ math.random(-8, 20)
    written[#written + 1] = ("%." .. math.random(0, 22) .. (math.abs(value) < 1e21 and math.random(
      2
    ) == 1 and "f" or "e")):format(value)
  end
  for row, value in ipairs(read("v\n" .. table.concat(written, "\n")).v) do
    t.equal(value, tonumber(written[row]) + 0.0, written[row])
  end
end)

t.test("what is saved reads back the same, over many chunks", function()
  local pieces = {
    "a",
    "B",
    "=",
    "+",
    "-",
    "@",
    "'",
    '"',
    ",",
    ";",
    " ",
    "\t",
    "\n",
    "\r\n",
    "#",
    "1",
    "é",
    "NA",
  }
  local lists = { x = {}, label = {}, y = {} }
  for row = 1, t.sanitized and 8000 or 20000 do
    lists.x[row], lists.y[row] = random_double(), row % 50 == 0 and NAN or math.random()
    lists.label[row] = ""
    for _ = 1, math.random(0, 4) do
      lists.label[row] = lists.label[row] .. pieces[math.random(#pieces)]
    end
  end
  for _, name in ipairs { "saved.csv", "saved.tsv" } do
    data.new(lists):save(t.path(name))
    t.equal(as_lists(data.read(t.path(name))), lists, name)
  end
  data.new({ ["=cmd"] = { "=1+1", "@x", "-2+3" } }):save(t.path("formulas.csv"))
  t.equal(t.read(t.path("formulas.csv")), "'=cmd\n'=1+1\n'@x\n'-2+3\n")
end)

t.test("a pipe reads as a file does", function()
  local run = t.shell("cat | " .. t.command { "-e", "data.read('-'):save('-')" }, SAME.CRLF)
  t.equal(run.stdout, (PLAIN:gsub("4e%-5", "4e-05")))
end)

-- SOBOLAB_FUZZ sets the number of cases, for a longer run.
t.test("a damaged file gives a table or a one-line error", function()
  local shapes = {}
  for _, content in pairs(SAME) do
    shapes[#shapes + 1] = content
  end
  table.sort(shapes)
  local bits = {
    '"',
    '""',
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    "#",
    "%",
    "e",
    "-",
    ".",
    "'",
    "(",
    "\xe2",
    "\0",
    "NA",
    "1e999",
    "000",
    "",
  }
  for _ = 1, tonumber(os.getenv("SOBOLAB_FUZZ")) or 600 do
    local content = shapes[math.random(#shapes)]
    for _ = 1, math.random(8) do
      local at = math.random(0, #content)
      content = content:sub(1, at)
        .. bits[math.random(#bits)]:rep(math.random(2))
        .. content:sub(at + math.random(1, math.random(2) == 1 and 2 or 30))
    end
    local valid, outcome = pcall(function()
      local d = read(content)
      return tostring(d), d.roles
    end)
    local named = valid or tostring(outcome):find(t.path("table.csv"), 1, true) == 1
    t.equal(
      named and (valid or not tostring(outcome):find("\n")),
      true,
      ("%q: %s"):format(content, outcome)
    )
  end
end)

t.test("a cure is spelled for Lua in Lua, and for the shell in the shell", function()
  local path = t.path("doubtful.tsv")
  local file = assert(io.open(path, "w"))
  file:write("a\tb\n1,234\t1\n5,678\t2\n"):close()
  local _, caught = pcall(data.read, path)
  t.equal(tostring(caught):match("with (.-) or"), '{decimal = "point"}')
  t.equal(t.sobolab({ "analyze", path }).stderr:match("with (.-) or"), "--decimal point")
end)
