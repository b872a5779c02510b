"""Particle swarms on arrays, and the parts that they are built from."""
