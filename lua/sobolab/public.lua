-- What `require "sobolab"` returns: one name for each file or folder in api/.
require "sobolab.array"

return require("sobolab.folder").open("sobolab.api")
