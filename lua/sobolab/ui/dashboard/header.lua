-- The dashboard's top row: what is run, and how far it has got. A wider screen says more.
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local BAR = 20 -- cells

local function status(state, app)
  return state.failure and { "stopped", "bad" }
    or state:finished() and { "finished", "good" }
    or state.paused and state.target == state:step() and { "paused", "warning" }
    or { app:progress() or "running", "accent" }
end

-- Their colours are the legend of every panel.
local function add_contenders(spans, state, width)
  local several = #state.run.contenders > 1
  for position, contender in ipairs(state.run.contenders) do
    local pen = { color = style.rgb(contender.color, "screen"), bold = position == state.focus }
    pen.reverse = several and pen.bold
    local label = several and width < 100 and contender.label:gsub(" degree", "") or contender.label
    spans[#spans + 1] = { position > 1 and " vs " or "  ", "muted" }
    spans[#spans + 1] = { label, pen }
  end
end

local function details(state, width)
  local chosen, found, words = state.settings, state:outcome().indices, {}
  if not chosen.fn then
    return found and found.method or ""
  end
  words[1] = (chosen.fn.noise or 0) > 0 and "noise " .. text.number(chosen.fn.noise) or nil
  words[#words + 1] = (width >= 120 or chosen.design ~= "random") and chosen.design .. " design"
    or nil
  words[#words + 1] = width >= 120 and text.count(chosen.replicates, "replicate") or nil
  words[#words + 1] = width >= 140 and "seed " .. chosen.seed or nil
  return table.concat(words, ", ")
end

---@param state Session
---@param width integer
---@param app App
---@return Spans left
---@return Spans right
return function(state, width, app)
  local title = text.cut(text.safe(state.run.title), width // 4)
  local left = {
    { width >= 100 and "sobolab  " or "", "accent" },
    { title .. ", " .. text.count(#state.run.inputs, "input"), "strong" },
  }
  add_contenders(left, state, width)
  left[#left + 1] = { "  " .. details(state, width), "muted" }
  local done = width >= 180 and BAR * state:step() // #state.sizes
  return left,
    {
      { done and ("━"):rep(done) or "", "accent" },
      { done and ("─"):rep(BAR - done) .. "  " or "", "muted" },
      { "n = " .. text.count(state:n() or 0), "strong" },
      { (width >= 70 and " of " .. text.count(state.settings.to) or "") .. "  ", "muted" },
      status(state, app),
    }
end
