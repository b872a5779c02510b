"""Every published figure comes from one of these modules: `python -m benchmarks`."""

import os

# Threaded BLAS slows small matrices and would blur the timings. Set before NumPy loads.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
