#!/bin/sh
# The Python of a packed environment: the machine's own, of the version that it was packed for, with its libraries.
here=$(cd "$(dirname "$0")" && pwd)
export PYTHONPATH="$here/lib${PYTHONPATH:+:$PYTHONPATH}" PYTHONNOUSERSITE=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# An executor can write to its working folder, and often to nothing else.
export NUMBA_CACHE_DIR="${NUMBA_CACHE_DIR:-$PWD/numba-cache}"
exec "python$(cat "$here/version")" "$@"
