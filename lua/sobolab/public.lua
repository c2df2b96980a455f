-- What `require "sobolab"` returns: one name for each file or folder in api/.
require("sobolab.environment").install()
require "sobolab.array"

return require("sobolab.folder").open("sobolab.api")
