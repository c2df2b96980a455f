-- Workbooks, arrays, compressed files and encodings.
local t = require "support.test"
local workbook = require "support.workbook"

local NAN, INF = 0 / 0, math.huge
local FIXTURES = t.source .. "/tests/fixtures/formats/"
local SMALL = { { "a", "y" }, { 1, 2 }, { 3, 4 }, { 5, 6 } }

local function as_lists(d)
  local lists = {}
  for position, name in ipairs(d.names) do
    lists[name] = d.columns[position]:list()
  end
  return lists
end

local function read(bytes, options)
  return as_lists(data.read(t.write("table", bytes), options))
end

local function read_book(book, options)
  return read(workbook.bytes(book), options)
end

local function npy(type, shape, bytes, by_column)
  local header = "{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n"
  header = header:format(type, by_column and "True" or "False", shape)
  return "\x93NUMPY\1\0" .. ("<s2"):pack(header) .. bytes
end

local function gzip(command)
  return t.shell(command .. " | gzip -1").stdout
end

t.test("workbooks from openpyxl and LibreOffice hold what was put in them", function()
  for _, writer in ipairs { "openpyxl", "libreoffice" } do
    local d = data.read(FIXTURES .. writer .. ".xlsx")
    local found = as_lists(d)
    t.near({ found.load[2], found.deflection[2] }, { 1 / 3, 2 / 3 }, 1e-14, writer)
    found.load[2], found.deflection[2] = 0, 0 -- each writer rounds in its own way
    t.equal(found, {
      day = { "2024-02-29", "2024-03-01 13:05:00", "1999-12-31", "2024-03-02" },
      load = { 1.125, 0, -4e-12, NAN },
      steel = { "mild", 'S355, "hot"', "mild", "légère" },
      coated = { 1, 0, 1, 0 },
      share = { 0.125, 0.5, 1, 0.25 },
      deflection = { 2.25, 0, NAN, 0.5 },
    }, writer)
    t.contains(d.origin.notes[1], 'Read the sheet "Runs"')
  end
end)

t.test("a random sheet with gaps gives every digit, wherever it starts", function()
  for _ = 1, 20 do
    local rows, wanted, margin = { { "A title" }, {} }, {}, math.random(0, 3)
    for row = 3, 30 do
      rows[row] = table.move({ false, false, false }, 1, margin, 1, {})
      for column = 1, 4 do
        local name, value = "c" .. column, (math.random() - 0.5) * 10.0 ^ math.random(-30, 30)
        local is_gap = row > 4 and column > 1 and math.random() < 0.2
        rows[row][margin + column] = row == 3 and name or not is_gap and value
        wanted[name] = wanted[name] or {}
        wanted[name][row - 3] = row > 3 and (is_gap and NAN or value) or nil
      end
    end
    t.equal(read_book { rows }, wanted)
  end
end)

t.test("shared strings join their runs, without phonetic guides or escapes", function()
  local strings = '<si><r><t>mi</t></r><r><t xml:space="preserve">ld </t></r><r><t>steel</t></r>'
    .. "<rPh><t>no</t></rPh></si><si><t>a_x000A_b_x005F_x000A_ &amp;</t></si>"
  local shared = '<x:c t="s"><x:v>%d</x:v></x:c>'
  local rows = { { "k", "y" }, { shared:format(0), 1 }, { shared:format(1), 2 } }
  t.equal(read_book({ rows, strings = strings }).k, { "mild steel", "a b_x000A_ &" })
  t.raises("a cell's text is missing", read_book, { rows })
end)

t.test("a number is never read with the decimal mark of the text around it", function()
  local rows = { { "a", "b" }, { 1.234, "1,5" }, { 2.345, "2,25" }, { 3.456, 4.125 } }
  t.equal(read_book { rows }, { a = { 1.234, 2.345, 3.456 }, b = { 1.5, 2.25, 4.125 } })
  t.raises("1,234 may hold a decimal mark", read_book, { { { "a" }, { 0.5 }, { "1,234" } } })
end)

t.test("only a style of dates or times makes one of a number", function()
  for code, wanted in pairs {
    ["d/m/yy"] = "2023-03-15 06:00:00",
    ["[$-409]mmm"] = "2023-03-15 06:00:00",
    ["[h]:mm"] = "1080006:00:00",
    ["[Red]0.0 &quot;days&quot;"] = 45000.25,
    ["&quot;d = &quot;0"] = 45000.25,
    ["\\d0.00E+00"] = 45000.25,
    ["0.0 mm"] = 45000.25,
    General = 45000.25,
  } do
    local styles = ('<numFmts><numFmt numFmtId="164" formatCode="%s"/></numFmts>'):format(code)
      .. '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
      .. '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs>'
    local rows = { { "y", "when" }, { 1, '<c s="1"><v>45000.25</v></c>' } }
    t.equal(read_book { rows, styles = styles }, { y = { 1 }, when = { wanted } }, code)
  end
  local book = { { { "when", "y" }, { 1, '<c s="1"><v>2</v></c>' } } }
  book.styles = '<cellXfs><xf numFmtId="14"/><xf/></cellXfs>'
  t.equal(read_book(book).when, { "1900-01-01" })
  book.settings = '<workbookPr date1904="1"/>'
  t.equal(read_book(book).when, { "1904-01-02" })
end)

t.test("a formula without a value is refused in a run, but not in a total", function()
  local rows = { { "a", "y" }, { 1, 2 }, { 3, "<c><f>A3</f><v/></c>" }, { 5, 6 } }
  t.raises("row 3: a formula's value is not stored", read_book, { rows })
  rows[3][2] = "<c><f>A3</f><v>0</v></c>"
  t.equal(read_book({ rows }).y, { 2, 0, 6 })
  t.raises("row 3: a formula's", read_book, { rows, settings = '<calcPr fullCalcOnLoad="1"/>' })
  rows[3][2], rows[5] = 4, { "Total", "<c><f>SUM(B2:B4)</f></c>" }
  t.equal(read_book({ rows }).y, { 2, 4, 6 })
end)

t.test("the sheet is the visible one with a table, or the user's choice", function()
  local other = { { "b" }, { 7 }, { 8 }, { 9 }, name = "Old runs", state = "hidden" }
  local book = { other, {}, { { "Version", 2 } }, SMALL }
  t.equal(read_book(book).a, { 1, 3, 5 })
  t.equal(read_book(book, { sheet = "old RUNS" }).b, { 7, 8, 9 })
  t.equal(read_book(book, { sheet = 1 }).b, { 7, 8, 9 })
  t.raises('no sheet called "New"; it has "Old runs", "Sheet2"', read_book, book, { sheet = "New" })
  t.raises("has no rows", read_book, book, { sheet = 2 })
  t.raises("is no workbook", read, "a\n1\n", { sheet = "Runs" })
  other.state = nil
  local path = t.write("two.xlsx", workbook.bytes(book))
  local asked = t.sobolab { "analyze", path }
  t.equal(asked.status, 2)
  t.contains(asked.stderr, '"Old runs" and "Sheet4"; name one with --sheet NAME')
  t.raises("{outputs_sheet", data.read, path, { sheet = 4, outputs = path })
  local joined = data.read(path, { sheet = 4, outputs = path, outputs_sheet = 1 })
  t.equal(joined.names, { "a", "y", "b" })
end)

t.test("a message about a sheet names its row, and a damaged one is refused", function()
  local rows = { { "a", "two&#10;lines" }, {}, { 1, 2 }, { 3, "oops" }, { 5, 6 } }
  t.raises("line 4, column two lines", read_book, { rows })
  for cause, xml in pairs {
    ["a row is out of place"] = '<row r="2"/><row r="1"/>',
    ["a cell is out of place"] = '<row><c r="B1"/><c r="A1"/></row>',
    ["mismatched tag"] = "<row>",
    ["nest too deeply"] = ("<a>"):rep(200),
  } do
    t.raises(cause, read_book, { { xml = xml } })
  end
  local bytes, parts = workbook.bytes { SMALL }, workbook.parts { SMALL }
  t.raises("damaged", read, (bytes:gsub("<v>3</v>", "<v>9</v>")))
  t.raises("damaged", read, bytes:sub(1, -40))
  parts[1][2] = '<!DOCTYPE a [<!ENTITY b "c">]>' .. parts[1][2]
  t.raises("declares a document type", read, workbook.zip(parts))
end)

t.test("arrays of each type, order and shape", function()
  local columns = { x1 = { 0.5, 1250.25, -3 }, x2 = { 10, 20, 35 }, x3 = { 1.5, NAN, INF } }
  t.equal(as_lists(data.read(FIXTURES .. "numpy.npy")), columns)
  for type, case in pairs {
    ["<f8"] = { "<dddd", 0.1, -1e300, 5e-324, -INF },
    ["<i8"] = { "<i8i8i8i8", -1, 1 << 53, math.mininteger, 7 },
    [">i2"] = { ">i2i2i2i2", -32768, 32767, -2, 0 },
    ["|u1"] = { "BBBB", 0, 255, 128, 1 },
    ["|b1"] = { "BBBB", 0, 1, 1, 0 },
  } do
    local bytes, quoted = string.pack(table.unpack(case)), "'" .. type .. "'"
    local a, b, c, d = table.unpack(case, 2)
    t.equal(read(npy(quoted, "2, 2", bytes)), { x1 = { a, c }, x2 = { b, d } }, type)
    t.equal(read(npy(quoted, "2, 2", bytes, true)), { x1 = { a, b }, x2 = { c, d } }, type)
    t.equal(read(npy(quoted, "4,", bytes)), { x = { a, b, c, d } }, type)
  end
  local cells = ("\1"):rep(69999) .. "\2\3" .. ("\4"):rep(69999)
  local long = read(npy("'|u1'", "70000, 2", cells, true))
  t.equal({ long.x1[69999], long.x1[70000], long.x2[1], long.x2[70000] }, { 1, 2, 3, 4 })
  t.raises("no plain real numbers", read, npy("'|O'", "1,", "x"))
  t.raises("no plain real numbers", read, npy("[('a', '<f8')]", "1,", "12345678"))
  t.raises("has 3 dimensions", read, npy("'|u1'", "2, 2, 2", "12345678"))
  t.raises("its numbers end early", read, npy("'<f8'", "2,", "12345678"))
  t.raises("goes on after its first array", read, npy("'|u1'", "2,", "123"))
end)

t.test("compressed text is read from a file or a pipe, unless it is damaged", function()
  for _, ending in ipairs { "gz", "bz2", "xz", "zst", "zip" } do
    local bytes = t.read(FIXTURES .. "runs.csv." .. ending)
    t.equal(read(bytes), { a = { 0.5, 1.25 }, y = { 1, 2 } }, ending)
    t.raises("damaged or cut short", read, bytes:sub(1, -6))
  end
  local flipped = t.read(FIXTURES .. "runs.csv.gz"):gsub(".(.......)$", "?%1")
  t.raises("damaged or cut short", read, flipped)
  local command = t.command { "-e", 'print(data.read("-").load[1])' }
  local piped = t.shell(("gzip <%s | %s"):format(t.quote(FIXTURES .. "openpyxl.xlsx"), command))
  t.equal(piped.stdout, "1.125\n")
  t.equal(#read(gzip "seq 200000").x, 200000)
end)

t.test("limits apply to what is unpacked", function()
  t.raises("line is over 16 MB", read, gzip "head -c 17000000 /dev/zero | tr '\\0' 1")
  t.raises("packed many times over", read, gzip "echo 1 | gzip | gzip | gzip | gzip")
  t.raises("the limits are 100000000 and 20000", read, npy("'<f8'", "100000001, 2", ""))
  t.raises("the limits are", read, npy("'<f8'", "2, 99999999999999999999999", ""))
  local parts = workbook.parts { SMALL }
  parts[2].size = 1 << 31
  t.raises("its text is over 1 GB when unpacked", read, workbook.zip(parts))
end)

t.test("text is converted only from the encoding that is named", function()
  local latin = "gr\xf6\xdfe,y\n\xe9t\xe9,1\n\x80,2\n"
  t.equal(read(latin, { encoding = "windows-1252" })["größe"], { "été", "€" })
  t.contains(t.sobolab({ "analyze", "-" }, latin).stderr, "--encoding windows-1252")
  t.raises("line 1: this is not ASCII text", read, latin, { encoding = "ASCII" })
  t.raises("no encoding called klingon", read, latin, { encoding = "klingon" })
  local wide = "\xff\xfe" .. ("k\ty\r\n"):gsub(".", "%0\0")
  wide = wide .. ("\x3d\xd8\0\xde\t\0001\0\n\0"):rep(1e5)
  t.raises('{encoding = "UTF-16"}', read, wide)
  local found = read(gzip("cat " .. t.write("wide", wide)), { encoding = "UTF-16" })
  t.equal({ #found.k, found.k[1], found.k[1e5] }, { 1e5, "\u{1f600}", "\u{1f600}" })
  t.raises("line 100002: this is not UTF-16", read, wide .. "x", { encoding = "UTF-16" })
end)

t.test("other formats are named, with the way out", function()
  for name, bytes in pairs {
    [".xls"] = "\xd0\xcf\x11\xe0\xa1\xb1",
    writetable = "MATLAB 5.0 MAT-file, Platform",
    ["R data file"] = gzip "printf 'RDX3\\nX\\n'",
    Parquet = "PAR1\x15\4",
    PSUADE = "PSUADE_IO\n3 1 60\n",
    [".ods"] = workbook.zip { { "mimetype", "" }, { "content.xml", "" } },
    ["archive of 2 files"] = workbook.zip { { "a.csv", "1" }, { "b.csv", "2" } },
    ["each whole line is quoted"] = '"a,""b"""\n"1,""0.5"""\n"2,""0.25"""\n',
    ["each whole row is in one cell"] = workbook.bytes { { { "a;b" }, { "1;2" }, { "3;4" } } },
  } do
    t.raises(name, read, bytes)
  end
  t.equal(read "PAR1,PAR2\n1,2\n", { PAR1 = { 1 }, PAR2 = { 2 } })
  for _, outputs in ipairs { "7 3 9 1\n", "7\n3\n9\n1\n" } do
    local options = { outputs = t.write("y", outputs) }
    t.raises("seem to be in columns", read, "5 2 8 1\n4 9 2 6\n", options)
  end
end)

t.test("CSV never replaces a file of another format", function()
  local bytes = workbook.bytes { SMALL }
  local path = t.write("runs.xlsx", bytes)
  t.raises("end the name in .csv", data.read(path).save, data.read(path), path)
  t.equal(t.read(path), bytes)
  path = t.write("latin.csv", "a,y\n0.5,\xe9\n")
  local words = { "sample", "--inputs", t.write("p", "a 0 1\n"), "-n", "4", "--design", "lhs" }
  table.move({ "--extend", path, "--encoding", "latin1", "-o", path }, 1, 6, #words + 1, words)
  t.contains(t.sobolab(words).stderr, "is a file that this command reads")
end)

t.test("verbatim CSV is not mended", function()
  local content = '" a  b","2","k"\n1,NA,"007"\nNA,NA,NA\n3,4,"NA"\n5,6,"\'-"\n7,8,"Total"\n'
  t.equal(read(content, { verbatim = true }), {
    [" a  b"] = { 1, NAN, 3, 5, 7 },
    ["2"] = { NAN, NAN, 4, 6, 8 },
    k = { "007", NAN, "NA", "'-", "Total" },
  })
  t.equal(read('"",""\n1,2\n', { verbatim = true }), { x1 = { 1 }, x2 = { 2 } })
end)

t.test("a no-break space in a category is a space", function()
  local content = "k,y\nmild\u{a0}steel,1\nmild steel,2\niron\u{a0},3\n\u{a0},4\n"
  t.equal(read(content, { categories = "k" }).k, { "mild steel", "mild steel", "iron", NAN })
end)

t.test("a parameter file states triangular and truncated normal distributions", function()
  local function declare(content)
    return data.inputs(t.write("inputs.txt", content))
  end
  local given = declare 'a -2 6 0.25 NA triang\n"b c" 0 inf 0 2 7 truncnorm\nd 6 0.5 7 triang\n'
  t.equal({ given.names, given.labels[2], given.labels[3] }, { { "a", "b c", "d" }, "7", "7" })
  t.near(given.dists[1]:mean(), (-2 + 0 + 6) / 3, 1e-12)
  t.near(given.dists[2]:mean(), 2 * math.sqrt(2 / math.pi), 1e-8)
  t.near(given.dists[3]:mean(), 3, 1e-12)
  for line, message in pairs {
    ["wall height 1 2"] = 'the name "wall height" has a space',
    ["a 1 2\nwall height 1 2 NA norm"] = 'line 2: the name "wall height" has a space',
    ["a 0 1 0.5 triang"] = "0.5 stands where the group belongs",
    ["a 0 1 0 1 truncnorm"] = "1 stands where the group belongs",
    ["a 0 1 NA truncnorm"] = "truncnorm takes low, high, mean and sd, not 2 numbers",
    ["a 1 5 3 NA triang"] = "as a fraction",
    ["a 1 5 3 4"] = "expected `name a b",
  } do
    t.raises(message, declare, line)
  end
end)

local SPLICES =
  { "<", ">", '"', "0", "-1", "99999999999999999999", "1e999", "XFD", "_x00", "[", "\\", "(", "\0" }

local function mutated(bytes)
  local from = math.random(#bytes)
  local to = from + math.random(-1, 3)
  local other = math.random(#bytes)
  local choices = {
    SPLICES[math.random(#SPLICES)],
    string.char(math.random(0, 255)),
    bytes:sub(other, other + math.random(40)),
    "",
  }
  return bytes:sub(1, from - 1) .. choices[math.random(#choices)] .. bytes:sub(to + 1)
end

t.test("mutated files give a table or a message about the file", function()
  local book = {
    { { "a", '<c t="s"><v>0</v></c>' }, { 1.5, '<c s="1"><f>1</f><v>45000</v></c>' }, { 2, "x" } },
    { { '<c t="b"><v>1</v></c>', '<c t="e"><v>#N/A</v></c>' } },
    strings = "<si><t>b_x000A_</t></si>",
    styles = '<numFmts><numFmt numFmtId="9" formatCode="[h]\\m"/></numFmts>'
      .. '<cellXfs><xf/><xf numFmtId="9"/></cellXfs>',
  }
  local array, outcomes = npy("'<i2'", "3, 2", "abcdefghijkl"), { [true] = 0, [false] = 0 }
  for trial = 1, 600 do
    local parts = workbook.parts(book)
    local part = parts[trial % 2 == 0 and 1 or math.random(#parts)]
    part[2] = mutated(part[2])
    local bytes = trial % 3 == 0 and mutated(array) or workbook.zip(parts)
    bytes = trial % 10 == 0 and mutated(bytes) or bytes
    local was_read, problem = pcall(read, bytes, { sheet = trial % 6 == 1 and 1 or nil })
    outcomes[was_read] = outcomes[was_read] + 1
    t.contains(was_read and t.path("table") or tostring(problem), t.path("table"))
  end
  t.between(math.min(outcomes[true], outcomes[false]), 30, 450)
end)
