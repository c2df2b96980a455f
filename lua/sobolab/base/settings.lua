-- The common command-line options in force, for the library to consult.
return {
  seed = 1,
  format = "table",
  threads = nil, ---@type integer?
  shard = nil, ---@type {part: integer, parts: integer}?
}
