"""Covering arrays: few rows that hold every tuple of values. It loads numpy, so import it late.

`build` is the recipe. `blocks` and `witness` work out which tuples a valid row can hold,
`constructions` and `starter` propose arrays, and `greedy` and `shrink` complete and shorten them.
"""
