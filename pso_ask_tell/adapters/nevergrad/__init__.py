from pso_ask_tell._extras import require

require("nevergrad", extra="nevergrad")
