from pso_ask_tell._extras import require

require("optuna", extra="optuna")
