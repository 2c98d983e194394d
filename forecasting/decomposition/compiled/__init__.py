"""The numba loops. Their callers import them on first use, so naming a decomposition does not load numba.

Each loop is serial and releases the GIL. numba's cache is invalidated file by file, so a loop calls only loops of
its own file.
"""
