"""Translation between each host and the core. No search logic lives here."""
