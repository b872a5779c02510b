"""The search over named, mixed spaces: its record, its swarm, and the interface to both."""
