"""The loops over a window's characters and terms, compiled by Numba on first use.

A kernel takes and returns arrays and numbers. It checks no bounds, except in the tests. Numba keeps
the machine code beside the source, or else in the user's cache folder, and notices a change only to
the kernel's own file: after editing one that another file's kernels call, touch that file too.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},  # lets sums use vector instructions
    "no_cfunc_wrapper": True,
}


def kernel(function: F) -> F:
    try:
        return cast(F, numba.njit(function, cache=True, **_OPTIONS))
    except RuntimeError:  # no folder is writable, so each start compiles anew
        return cast(F, numba.njit(function, **_OPTIONS))
