-- The mean output over a pair of inputs.
local choosing = require "sobolab.ui.explorer.choosing"
local heatmap = require "sobolab.figure.plots.heatmap"
local listing = require "sobolab.ui.explorer.listing"
local shares = require "sobolab.ui.screen.shares"

---@param state Exploration
---@param width integer
---@return table?
---@return Spans?
local function content(state, width)
  local found, input, partner = state:analysis(), state:pair()
  local f = found and found.surrogate
  if not (found and f and f.uncertainty and input and partner) then
    return { notice = listing.absence(state, "This needs a fitted output, and two inputs.") }
  end
  local drawn = heatmap(f:pair_effect(input, partner), { x = input, y = partner })
  local second = not (f.inputs.groups.of_input or found.dependent) and found:second(input, partner)
  drawn.title, drawn.xlabel = nil, state:short(input, width // 3)
  drawn.ylabel = state:short(partner, width // 2 - 1)
  return drawn,
    second and { { "interaction " .. shares.short(second, 2), "muted" } } or nil
end

---@type Panel
return {
  title = function(state, width)
    local title = state:title()
    return title and "Mean " .. state:short(title, (width or 76) // 2 - 5) or "Surface"
  end,
  about = "The fitted mean of the output at each pair of values of two inputs, as the others \z
    vary. If they do not interact, every row of colours has the same shape. The interaction is \z
    the share of the variance that they drive only together. A gap is where dependent inputs \z
    never meet.",
  version = function(state, width)
    return state:version(width, state:pair())
  end,
  content = content,
  keys = { choosing.input, choosing.partner },
}
