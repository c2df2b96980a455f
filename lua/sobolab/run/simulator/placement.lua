-- Where a run finds the files that its command names. Code stays where it is, among its modules.
-- Any other file beside the user may be one that the program writes, so each run gets a copy.
local contents = require "sobolab.base.contents"
local directory = require "sobolab.bind.directory"
local failure = require "sobolab.base.failure"
local keeper = require "sobolab.bind.keeper"
local lists = require "sobolab.base.lists"
local system = require "sobolab.bind.system"

local placement = {}

---@class NamedFile
---@field name string as the command has it, less any {here}/
---@field path string absolute
---@field shared? boolean the runs were told where it is, and may write to it

---@class Copy
---@field from string
---@field name string inside the run's folder

---@class Placement
---@field words string[] the command, with its placeholders
---@field copied table<integer, Copy> by position, what completes that word
---@field copies Copy[]
---@field files NamedFile[]

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local PATH_LETTER = "[^%s\0\"'`;,|&<>(){}]" -- of a path within other text
local CODE_ENDINGS = set_of [[
  awk bash csh do exe jar java jl js ksh lua m mjs php pl ps1 py pyc pyz r rb sas sce sci sed sh so
  tcl ts wl wls zsh]]
local INTERPRETERS = set_of [[
  awk bash csh dash gawk julia ksh lua luajit mawk node octave perl php pypy python rscript ruby sh
  tclsh tcsh zsh]]

---@param name string
---@param here string
---@return string path
local function find_executable(name, here)
  local places = name:find("/") and ":" or (os.getenv("PATH") or "/usr/bin:/bin") .. ":"
  for place in places:gmatch("([^:]*):") do
    local path = place == "" and name or place .. "/" .. name
    if system.file_size(path) and keeper.is_executable(path) then
      return path:find("^/") and path or here .. "/" .. path
    end
  end
  local advice = system.file_size(name)
    and (keeper.is_executable(name) and "write ./" .. name or "it is not executable")
  return failure.raise("cannot run %s: %s", name, advice or "there is no such program")
end

---@param path string
---@param before string the last word before it that is no option
---@return boolean
local function is_code(path, before)
  local head = contents.head(path, 4)
  return head == "\127ELF"
    or head:find("^#! ?/") ~= nil
    or CODE_ENDINGS[path:lower():match("%.(%w+)$")]
    or INTERPRETERS[before:lower():match("([^/]-)[%d.]*$")]
    or false
end

---@param self Placement
---@param file NamedFile
local function add_file(self, file)
  for _, known in ipairs(self.files) do
    if known.name == file.name then
      return
    end
  end
  table.insert(self.files, file)
end

---@param self Placement
---@param path string
---@param here string
---@return Copy
local function add_copy(self, path, here)
  local name = ("/" .. path):gsub("/%.%.%f[/]", "/parent"):gsub("/%.%f[/]", ""):sub(2)
  for _, copy in ipairs(self.copies) do
    if copy.name == name then
      return copy
    end
  end
  table.insert(self.copies, { from = here .. "/" .. path, name = name })
  return self.copies[#self.copies]
end

---Notes the files that a template, or a word such as a shell's script, names with {here}.
---@param self Placement
---@param source string
---@param here string
local function add_mentioned(self, source, here)
  for name, after in source:gmatch("{here}/(" .. PATH_LETTER .. "+)({?)") do
    local path = here .. "/" .. name
    if after == "" then
      add_file(self, { name = name, path = path, shared = not is_code(path, "") })
    end
  end
end

---Notes the files inside a word that is itself no file, such as a shell's script. Of those that it
---names by an absolute path only code counts, since the others are often where its output goes.
---@param self Placement
---@param word string
---@param here string
local function add_within(self, word, here)
  add_mentioned(self, word, here)
  for path in (" " .. word):gmatch("[%s\"'`;|&(](/" .. PATH_LETTER .. "+)") do
    if system.file_size(path) and is_code(path, "") then
      add_file(self, { name = path, path = path })
    end
  end
end

---@param program Program
---@return Placement
function placement.new(program)
  local here, before = program.here, ""
  ---@type Placement
  local self = { words = {}, copied = {}, copies = {}, files = {} }
  local own = lists.set { program.read and (program.read:gsub("^%./", "")) } ---@type table
  for _, template in ipairs(program.templates) do
    own[template.path:gsub("^%./", "")], own[template.name] = template.name, true
  end
  for position, word in ipairs(program.words) do
    local flag, given = word:match("^(%-[%w_-]+=)(.*)$")
    given = given or word
    local path = given:find("^~/") and (os.getenv("HOME") or "~") .. given:sub(2) or given
    local name, filled = given:gsub("^{here}/", ""), own[path:gsub("^%./", "")]
    local whole = path:gsub("{here}", { ["{here}"] = here })
    if position == 1 then
      path = find_executable(whole, here)
      add_file(self, { name = name, path = path })
    elseif filled then
      path = filled == true and path or filled
    elseif whole:find("^/") and (system.file_size(whole) or not path:find("[%s;|&<>]")) then
      add_file(self, { name = name, path = whole, shared = not is_code(whole, before) })
    elseif system.file_size(path) then
      add_file(self, { name = name, path = here .. "/" .. path })
      if is_code(path, before) then
        path = "{here}/" .. path
      else
        self.copied[position], path = add_copy(self, path, here), ""
      end
    else
      add_within(self, word, here)
    end
    self.words[position] = (flag or "") .. path
    before = word:find("^%-") and before or word
  end
  for _, template in ipairs(program.templates) do
    add_mentioned(self, template.content, here)
  end
  return self
end

---Puts the copies in a run's folder. Closing the result removes those that the run left alone.
---@param copies Copy[]
---@param folder string
---@return table guard
function placement.lend(copies, folder)
  local times, made = {}, {}
  for _, copy in ipairs(copies) do
    for after in copy.name:gmatch("()/") do
      table.insert(made, folder .. "/" .. copy.name:sub(1, after - 1))
      directory.make(made[#made])
    end
    local path = folder .. "/" .. copy.name
    local copied, problem = keeper.copy_file(copy.from, path)
    if not copied then
      failure.raise("cannot give a run its own copy of %s: %s", copy.name, problem)
    end
    times[path] = keeper.modified(path)
  end
  local function take_back()
    for path, time in pairs(times) do
      if keeper.modified(path) == time then
        os.remove(path)
      end
    end
    for position = #made, 1, -1 do
      os.remove(made[position]) -- which spares one with files
    end
  end
  return setmetatable({}, { __close = take_back })
end

return placement
