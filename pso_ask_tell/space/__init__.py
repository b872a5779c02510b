"""Parameter types, and their map to and from the unit cube.

A *row* holds one float a parameter: a number's value, a choice's index, or NaN where the
parameter is inactive. Rows are exact and do not depend on bounds, so records are kept as rows.
"""
