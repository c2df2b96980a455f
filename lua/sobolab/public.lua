-- What `require "sobolab"` returns: one name for each file or folder in api/. It also joins the
-- layers, by giving each class the methods that later layers add.
local environment = require "sobolab.base.environment"

environment.install()
require "sobolab.data.array"

local declare = require("sobolab.base.extensions").declare
declare("Table", "sobolab.data.table.declaring", { "declare" })
declare("Table", "sobolab.analysis.interpret.roles", { "settled_roles" })
declare("Model", "sobolab.models.saved", { "save" })
declare("Model", "sobolab.measures.model_methods", { "truth", "effect", "anova" })
declare("Surrogate", "sobolab.models.prediction", { "predict_with" })
declare("Model", "sobolab.analysis.answers.model_methods", { "what_if", "measures" })
declare("Model", "sobolab.analysis.answers.pair_effect", { "pair_effect" })
declare("Indices", "sobolab.analysis.answers.asked", { "ask" })
declare("Indices", "sobolab.result.methods", { "save", "table", "predict", "__tostring" })
declare("Failure", "sobolab.ui.help.mistyped", { "add_hint" })

environment.public = require("sobolab.base.folder").open("sobolab.api")
return environment.public
