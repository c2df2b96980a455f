-- Reads the tables and the peers' scores that peers/accuracy.py leaves in a folder.
local system = require "sobolab.bind.system"
local tables = require "sobolab.data.table"

local cases = {}

local Case = {}
Case.__index = Case

---Table `k` of `n` rows.
---@param n integer
---@param k integer
---@return Table
function Case:table(n, k)
  local file <close> = assert(io.open(self.path, "rb"))
  local names, columns = { table.unpack(self.inputs.names) }, {}
  names[#names + 1] = "y"
  for position = 1, #names do
    file:seek("set", 8 * ((position - 1) * self.rows + (k - 1) * n))
    local values = { string.unpack(("d"):rep(n), file:read(8 * n)) }
    values[n + 1] = nil
    columns[position] = array(values)
  end
  return tables.new(names, columns, { inputs = self.inputs, y = { "y" } })
end

---The sum of |S - true| and |T - true|.
---@param s Indices
---@return number
function Case:error(s)
  local sum = 0
  for i = 1, #self.first do
    sum = sum + math.abs(s.first[i] - self.first[i]) + math.abs(s.total[i] - self.total[i])
  end
  return sum
end

---The peer with the least mean error at `n`, and that error.
---@param n integer
---@return string?
---@return number?
---@return integer? tables how many it was scored on, from the first
function Case:best_peer(n)
  local best, least
  for peer, errors in pairs(self.peers[n] or {}) do
    if not least or errors.sum / errors.count < least then
      best, least = peer, errors.sum / errors.count
    end
  end
  return best, least, best and self.peers[n][best].count
end

---@param folder string
---@return table[] cases in order, and by name
function cases.read(folder)
  local all = {}
  for position, path in ipairs(system.glob(folder .. "/*.lua")) do
    local case = setmetatable(dofile(path), Case)
    case.name, case.path, case.peers = path:match("([^/]*)%.lua$"), path:sub(1, -4) .. "f64", {}
    all[position], all[case.name] = case, case
  end
  local scores <close> = io.open(folder .. "/peers.txt")
  for name, n, peer, miss in
    (scores and scores:read("a") or ""):gmatch("(%S+) (%d+) (%S+) %d+ (%S+)")
  do
    local peers = all[name].peers[tonumber(n)] or {}
    local errors = peers[peer] or { sum = 0, count = 0 }
    errors.sum, errors.count = errors.sum + math.max(tonumber(miss), 0.002), errors.count + 1
    all[name].peers[tonumber(n)], peers[peer] = peers, errors
  end
  return all
end

return cases
