"""The steps of a refresh, as flows call them.

Workspaces keep their own copy of `flows/`, so the names here are public API. The modules below
this package are internal.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalrefresh.steps.run import Refresh, open_refresh

__all__ = ["Refresh", "open_refresh"]


def __getattr__(name: str) -> Any:
    # On demand, so that commands which need one small step do not wait for scipy.
    if name not in __all__:
        raise AttributeError(name)
    from evalrefresh.steps import run

    return getattr(run, name)
