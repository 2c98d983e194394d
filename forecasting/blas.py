"""A decorator that keeps NumPy's linear algebra on one thread.

The matrices here are too small to gain from more, and on a busy machine threads that wait for each other make them
ten times slower.
"""

import numpy  # noqa: F401 (the controller finds only libraries that are loaded)
from threadpoolctl import ThreadpoolController

on_one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")
