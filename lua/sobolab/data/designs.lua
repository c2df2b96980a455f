-- Designs of runs for a model that is run elsewhere. All but the Latin hypercube are endless
-- sequences of blocks, so a longer design with the same seed starts with a shorter one's rows.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.designs"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local seed = require "sobolab.base.seed"
local settings = require "sobolab.base.settings"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"
local trajectories = require "sobolab.data.trajectories"

local designs = { names = { "sobol", "lhs", "random", "saltelli", "morris" } }

---@class Design a recipe for rows
---@field inputs Inputs
---@field kind string one of designs.names
---@field seed integer
---@field second? boolean whether a Saltelli design has the second-order runs
---@field levels? integer of a Morris design
---@field replicates? integer how many times `run` does each row
---@field block_size integer runs come in blocks of this many
local Design = { __name = "design" }
Design.__index = Design

designs.options = {
  design = check.choice(designs.names),
  seed = check.seed,
  second = check.boolean,
  levels = trajectories.levels,
}

local MOST_CELLS = 1 << 29
local SOBOL_DIMENSIONS = require("sobolab.bind.pick_freeze").sobol_dimensions

local function plain_blocks(self, skip, count)
  return self.inputs:sample(count, { design = self.kind, seed = self.seed, skip = skip }).columns
end

local function morris_blocks(self, skip, count)
  local plan = { seed = self.seed, skip = skip, levels = self.levels }
  return (trajectories.rows(self.inputs, self.inputs.groups, count, plan))
end

-- A and B take alternate coordinates of one Sobol' sequence.
local function saltelli_blocks(self, skip, count)
  local names, laws, groups = {}, {}, self.inputs.groups
  for position = 1, 2 * #self.inputs do
    names[position], laws[position] = tostring(position), self.inputs.dists[(position + 1) // 2]
  end
  local options = { design = #laws <= SOBOL_DIMENSIONS and "sobol" or "random" }
  options.seed, options.skip = self.seed, skip
  local base, columns = inputs.new(names, laws):sample(count, options).columns, {}
  for input = 1, #self.inputs do
    local a, b = base[2 * input - 1], base[2 * input]
    local group = groups.of_input and groups.of_input[input] or input
    columns[input] = bind.interleave(a, b, group, #groups.names, self.second)
    job.checkpoint()
  end
  return columns
end

local block_makers = { saltelli = saltelli_blocks, morris = morris_blocks }

---@param given Inputs
---@param options {design?: string, seed?: integer, second?: boolean, levels?: integer} checked
---@return Design
function designs.new(given, options)
  local kind, groups = options.design or "sobol", #given.groups.names
  local self = { inputs = given, kind = kind, seed = seed.draw(options.seed), block_size = 1 }
  if options.second ~= nil and kind ~= "saltelli" then
    failure.raise("sample: only a Saltelli design has second-order runs to keep or leave out")
  elseif options.levels and kind ~= "morris" then
    failure.raise("sample: only a Morris design has levels")
  elseif block_makers[kind] and given.correlation then
    failure.raise("sample: a %s design needs independent inputs, and these are correlated", kind)
  elseif kind == "saltelli" then
    self.second = options.second ~= false
    self.block_size = (self.second and 2 or 1) * groups + 2
  elseif kind == "morris" then
    self.levels, self.block_size = options.levels or 4, groups + 1
  end
  return setmetatable(self, Design)
end

---The design that a command's options ask for.
---@param given Inputs
---@param options {design?: string, levels?: integer, first_order?: boolean}
---@return Design
function designs.of_command(given, options)
  local chosen = { design = options.design, seed = settings.seed, levels = options.levels }
  if options.first_order then
    chosen.second = false
  end
  return designs.new(given, chosen)
end

---The arguments of `rows` for a budget of `n` runs: the last is the end of a whole block.
---@param n integer
---@param skip? integer 0 by default
---@return integer skip
---@return integer last
function Design:span(n, skip)
  local last = n - n % self.block_size
  if n < self.block_size then
    failure.raise(
      "sample: a block of this design has %d runs, so %d is too few",
      self.block_size,
      n
    )
  elseif (skip or 0) >= last then
    failure.raise("sample: skipping %d of %d runs leaves none; n counts them too", skip, last)
  end
  return skip or 0, last
end

---The runs after the first `skip`, up to run `last`. A Latin hypercube is one of `last` rows.
---@param skip integer
---@param last integer
---@return Table
function Design:rows(skip, last)
  local size = self.block_size
  local first_block = self.kind == "lhs" and 0 or skip // size
  local count = (last + size - 1) // size - first_block
  if count * size > MOST_CELLS // #self.inputs then
    local most = text.count(MOST_CELLS // #self.inputs)
    failure.raise("sample: with these inputs, at most %s runs are drawn at once", most)
  end
  local columns = (block_makers[self.kind] or plain_blocks)(self, first_block, count)
  local rows = tables.new(self.inputs.names, columns, { inputs = self.inputs })
  if #rows == last - skip then
    return rows
  end
  return rows:take(arrays.steps(last - skip, skip - first_block * size + 1, 1))
end

-- Files often keep only six digits or so.
local function agree(old, new, spread)
  if type(old) == "string" or type(new) == "string" then
    return old == new
  end
  return math.abs(old - new) <= 1e-5 * math.abs(new) + 1e-4 * spread
end

local function check_start(self, old)
  local own = self:rows(0, #old)
  for position, name in ipairs(self.inputs.names) do
    local theirs, ours, law = old:column(name), own.columns[position], self.inputs.dists[position]
    local spread = law.levels and 0 or law:quantile(0.75) - law:quantile(0.25)
    for row = 1, #old do
      if not agree(theirs[row], ours[row], spread) then
        failure.raise(
          "sample: the rows to extend do not start this design: %s is %s in row %d, not %s; "
            .. "give the inputs, design and seed that made them",
          name,
          check.show(theirs[row]),
          row,
          check.show(ours[row])
        )
      end
    end
    job.checkpoint()
  end
end

-- New values for those of `total` strata that the old ones leave empty, in the order of a fresh
-- Latin hypercube's column. That leaves none empty when the total is a multiple of the old count.
local function fill_strata(old, law, total, fresh)
  local taken, empty, probabilities = {}, {}, law:cdf(old)
  for row = 1, #old do
    taken[math.min(math.floor(probabilities[row] * total), total - 1)] = true
  end
  for stratum = 0, total - 1 do
    empty[#empty + 1] = not taken[stratum] and stratum or nil
  end
  local values = {}
  for row = 1, #fresh do
    local rank, within = math.modf(fresh[row] * #fresh)
    values[row] = (empty[rank * #empty // #fresh + 1] + math.max(within, 1e-9)) / total
  end
  return law:quantile(array.check(values, "sample"))
end

local function further_latin_rows(self, old, last)
  if self.inputs.correlation then
    failure.raise("sample: a Latin hypercube of correlated inputs cannot be extended")
  end
  local options = { design = "lhs", seed = seed.derive(self.seed, #old) }
  local fresh = inputs.numbered(#self.inputs):sample(last - #old, options).columns
  local columns = lists.copy(self.inputs:sample(last - #old, options).columns, #fresh)
  for position, law in ipairs(self.inputs.dists) do
    local name = self.inputs.names[position]
    if not law.atom_count then
      local values = old:column(name)
      if values:levels() or arrays.complete_rows { values } then
        failure.raise("sample: in the rows to extend, %s must be a number in every row", name)
      end
      columns[position] = fill_strata(values, law, last, fresh[position])
    end
    job.checkpoint()
  end
  return tables.new(self.inputs.names, columns, { inputs = self.inputs })
end

---The runs that take `old` to `last` in all. It must be how this design starts, except that any
---Latin hypercube can be filled in.
---@param old Table
---@param last integer
---@return Table
function Design:after(old, last)
  if last <= #old then
    failure.raise("sample: there are %s already, and n counts them too", text.count(#old, "run"))
  elseif #old == 0 then
    return self:rows(0, last)
  elseif self.kind == "lhs" then
    return further_latin_rows(self, old, last)
  end
  check_start(self, old)
  return self:rows(#old, last)
end

function Design:__tostring()
  return ("%s design of %s"):format(self.kind, text.count(#self.inputs, "input"))
end

return designs
