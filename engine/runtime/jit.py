"""Numba kernels. Import this, and any module that uses it, only when a kernel is needed."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, to serial code that lets other threads run, and keep it on disk."""
    try:
        return cast(F, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:  # no folder that Numba may write to
        return cast(F, numba.njit(nogil=True, error_model="numpy")(function))
