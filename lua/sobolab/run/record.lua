-- An append-only record of finished work: a header, then one JSON object a line. Any number of
-- processes may append at once. A line that a kill or a full disk tore is no JSON, and is skipped;
-- records of one kind may be joined with `cat`.
local bind = require "sobolab.bind.record"
local digest = require "sobolab.bind.digest"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local json = require "sobolab.base.json"

local record = {}

local FORMAT = 1
local HEADER_START = '{"record": "'

---@class Record
---@field name string for messages
---@field about? string
local Record = { __name = "record" }
Record.__index = Record

local function check_header(self, header)
  if header.record ~= self.kind then
    failure.raise("%s is a record of `%s`, not of `%s`", self.name, header.record, self.kind)
  elseif math.type(header.format) ~= "integer" or header.format > FORMAT then
    failure.raise("%s was written by a later version of Sobolab", self.name)
  elseif header.about ~= self.about then
    local why = self.explain and self.explain(tostring(header.about))
      or ("another %s; choose another file"):format(self.kind)
    failure.raise("%s is the record of %s", self.name, why)
  end
end

local function read_bytes(self, offset)
  local bytes, problem = bind.read(self.file, offset)
  return bytes or failure.raise("cannot read %s: %s", self.name, problem)
end

local function parse(line)
  local valid, entry = pcall(json.decode, line)
  if failure.is_external(entry) then
    error(entry, 0)
  end
  return valid and type(entry) == "table" and entry or nil
end

-- The first line is a header, or as much of one as there was room for.
local function start(self)
  local bytes = read_bytes(self, 0)
  local first_line = bytes:match("[^\n]*")
  local lead = first_line:sub(1, #HEADER_START)
  if lead ~= HEADER_START:sub(1, #lead) or first_line == "" and bytes ~= "" then
    failure.raise("%s is not a Sobolab record; choose another file", self.name)
  end
  local header = parse(first_line)
  if header then
    self.about = self.adopt and tostring(header.about) or self.about
    check_header(self, header)
  else
    header = { record = self.kind, format = FORMAT, about = self.about }
    self:append(json.object({ "record", "format", self.about and "about" }, header))
  end
end

---How a record names a text or a value. Records hold these, so it must not change.
---@param value any for json.encode
---@return string
function record.digest(value)
  return ("%016x"):format(digest.add(0, type(value) == "string" and value or json.encode(value)))
end

---Locks one byte of a file, or frees it. Without locks no record is safe, so that is an error.
---@param file file*
---@param name string for messages
---@param byte integer
---@param how "own"|"share"|"free"
---@return boolean granted false if another process is in the way
function record.lock(file, name, byte, how)
  local granted, problem = bind.lock(file, byte, how)
  if granted == nil then
    failure.raise("cannot lock %s: %s; a record needs a file system with locks", name, problem)
  end
  return granted
end

---Opens or makes a record. Any other file is refused, and left as it is.
---@param path? string nil for a temporary one
---@param kind string such as "study"
---@param options? {about?: string, adopt?: boolean, sync?: boolean,
---explain?: fun(about: string): string} `about` identifies the work, and must match the record's,
---or else `explain` says what work that is; with `adopt`, the record's first header replaces it;
---`sync` makes each entry wait for the disk
---@return Record
function record.open(path, kind, options)
  options = options or {}
  local file, problem
  if path then
    file, problem = io.open(path, "a+b")
  else
    file, problem = io.tmpfile()
  end
  local self = setmetatable({
    file = file or failure.raise("cannot open a record: %s", problem),
    name = path or "the temporary record",
    kind = kind,
    about = options.about,
    adopt = options.adopt,
    sync = options.sync,
    explain = options.explain,
    offset = 0,
    unfinished = "",
  }, Record)
  if not bind.prepare(file) then
    failure.raise("%s is not a regular file, so it cannot hold a record", self.name)
  end
  record.lock(file, self.name, 0, "share") -- to explain a lack of locks; the first read frees it
  start(self)
  return self
end

---Adds an entry whole, or raises an error.
---@param entry table for json.encode, without the key "record"
---@param sync? boolean wait for the disk this time
function Record:append(entry, sync)
  local written, problem = bind.append(self.file, json.encode(entry) .. "\n", sync or self.sync)
  if not written then
    failure.raise("cannot write to %s: %s", self.name, problem)
  end
end

---Raises an error unless so many more bytes will fit: call it before work that is dear to repeat.
---@param bytes integer
function Record:reserve(bytes)
  local reserved, problem = bind.reserve(self.file, bytes)
  if not reserved then
    failure.raise("cannot write to %s: %s", self.name, problem)
  end
end

local function visit_line(self, line, visit)
  local entry = parse(line)
  if entry and entry.record then
    check_header(self, entry)
  elseif entry then
    visit(entry)
  end
end

---Visits, in order, the entries that any process has added since the last call.
---@param visit fun(entry: table)
---@param interruptible? boolean let Ctrl-C and the screen through meanwhile
function Record:read(visit, interruptible)
  local bytes = read_bytes(self, self.offset)
  while bytes ~= "" do
    local lines, position = self.unfinished .. bytes, 1
    local finish = lines:find("\n", 1, true)
    while finish do
      visit_line(self, lines:sub(position, finish), visit)
      position, finish = finish + 1, lines:find("\n", finish + 1, true)
    end
    self.offset, self.unfinished = self.offset + #bytes, lines:sub(position)
    if interruptible then
      job.checkpoint()
    end
    bytes = read_bytes(self, self.offset)
  end
  if parse(self.unfinished) then -- only its newline is missing
    visit_line(self, self.unfinished, visit)
    self.unfinished = ""
  end
end

function Record:close()
  if io.type(self.file) == "file" then
    self.file:close()
  end
end
Record.__close = Record.close

return record
