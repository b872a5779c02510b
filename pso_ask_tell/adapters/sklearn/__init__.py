from pso_ask_tell._extras import require

require("sklearn", extra="sklearn")
