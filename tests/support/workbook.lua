-- Writing workbooks by hand, with their parts stored in a zip archive as they are.
local workbook = {}

local CRC = {}
for byte = 0, 255 do
  local value = byte
  for _ = 1, 8 do
    value = value >> 1 ~ (value & 1) * 0xedb88320
  end
  CRC[byte] = value
end

local function crc32(bytes)
  local value = 0xffffffff
  for position = 1, #bytes do
    value = value >> 8 ~ CRC[value & 255 ~ bytes:byte(position)]
  end
  return value ~ 0xffffffff
end

-- Each member is {path, bytes}, with `size` for the unpacked size that it claims.
function workbook.zip(members)
  local body, directory = "", ""
  for _, member in ipairs(members) do
    local path, bytes = member[1], member[2]
    local method, size = member.size and 8 or 0, member.size or #bytes
    local about =
      ("<I2I2I2I4I4I4I4I2I2"):pack(20, 0, method, 0, crc32(bytes), #bytes, size, #path, 0)
    directory = directory .. "PK\1\2\20\0" .. about .. ("\0"):rep(10) .. ("<I4"):pack(#body) .. path
    body = body .. "PK\3\4" .. about .. path .. bytes
  end
  local ending = ("<I4I2I2I4I4I2"):pack(0, #members, #members, #directory, #body, 0)
  return body .. directory .. "PK\5\6" .. ending
end

-- False is no cell, and a string that starts with "<" is XML.
function workbook.rows(rows)
  local xml = {}
  for row, cells in ipairs(rows) do
    table.insert(xml, ('<row r="%d">'):format(row))
    for column, cell in ipairs(cells) do
      local place = string.char(64 + column) .. row
      table.insert(
        xml,
        not cell and ""
          or math.type(cell) and ('<c r="%s"><v>%.17g</v></c>'):format(place, cell)
          or cell:find("^<") and cell
          or ('<c r="%s" t="inlineStr"><is><t>%s</t></is></c>'):format(place, cell)
      )
    end
    table.insert(xml, "</row>")
  end
  return table.concat(xml)
end

local function relation(id, kind, target)
  return ('<Relationship Id="%s" Type="x/%s" Target="%s"/>'):format(id, kind, target)
end

-- Each sheet is a list of rows or {xml = ...}, perhaps with `name` and `state`. `book` may have the
-- XML for `strings`, `styles` and `settings`.
function workbook.parts(book)
  local parts, sheets = {}, {}
  local relations = relation("s", "sharedStrings", "text.xml") .. relation("f", "styles", "s.xml")
  for number, sheet in ipairs(book) do
    local entry = '<sheet name="%s" state="%s" r:id="r%d"/>'
    sheets[number] = entry:format(sheet.name or "Sheet" .. number, sheet.state or "visible", number)
    relations = relations .. relation("r" .. number, "worksheet", ("/xl/%d.xml"):format(number))
    local xml = "<worksheet><sheetData>%s</sheetData></worksheet>"
    parts[number] = { ("xl/%d.xml"):format(number), xml:format(sheet.xml or workbook.rows(sheet)) }
  end
  for _, part in ipairs {
    { "xl/text.xml", "<sst>" .. (book.strings or "") .. "</sst>" },
    { "xl/s.xml", "<styleSheet>" .. (book.styles or "") .. "</styleSheet>" },
    { "xl/book.xml", "<w>" .. table.concat(sheets) .. (book.settings or "") .. "</w>" },
    { "xl/_rels/book.xml.rels", "<R>" .. relations .. "</R>" },
    { "_rels/.rels", "<R>" .. relation("b", "officeDocument", "xl/book.xml") .. "</R>" },
  } do
    table.insert(parts, part)
  end
  return parts
end

function workbook.bytes(book)
  return workbook.zip(workbook.parts(book))
end

return workbook
