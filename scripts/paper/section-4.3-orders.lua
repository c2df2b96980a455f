-- R_k is the share of the variance in all interactions of k inputs. These are exact.
local e, set = experiment({
  name = "section-4.3-orders",
  title = "Section 4.3: R1 and R2, the shares of each order",
  quick = { f = { "g", "gaussian", "oscillatory" }, orders = 6 },
}, ...)

local runs = e:study {
  over = { f = set.f },
  run = function(case)
    local orders, rows = fn[case.f]():truth().orders, {}
    for order = 1, math.min(set.orders, #orders) do
      rows[order] = { order = order, share = orders[order] }
    end
    return rows
  end,
}

local printed = { g = { 0.5611, 0.3350 }, gaussian = { 0.4262, 0.3480 } }
for _, row in runs:rows() do
  local share = printed[row.f] and printed[row.f][row.order]
  if share then
    e:claim(
      ("R%d of %s is %.4f."):format(row.order, row.f, share),
      math.abs(row.share - share) < 1e-4,
      "It is %.6f (test: within 0.0001).",
      row.share
    )
  end
end

return e:report(plot.bar(runs, { x = "order", y = "share", by = "f" }))
