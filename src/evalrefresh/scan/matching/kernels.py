"""What the compiled loops share.

They allocate nothing and use few library calls, which keeps the first run's compilation short.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use. The cache on disk holds machine code, and no data."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return cast(_Function, numba.njit(**options)(function))


def _load(_: Any, array: Any, at: Any) -> Any:
    """The eight bytes from any offset of a byte array, as one number. Nothing checks bounds."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        wide = context.get_value_type(numba.uint64).as_pointer()
        return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), wide), align=1)

    return numba.uint64(array, numba.int64), build


load = intrinsic(_load)


def gather(run: Callable[[Array], int], columns: int, rows: int) -> Array:
    """The rows that a kernel finds. It counts them all, and writes as many as there is room for."""
    while (count := run(found := np.empty((rows, columns), np.int64))) > rows:
        rows = count
    return found[:count]
