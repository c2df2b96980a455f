-- What `require "sobolab"` returns: one name for each file or folder in api/.
require("sobolab.base.environment").install()
require "sobolab.data.array"

return require("sobolab.base.folder").open("sobolab.api")
