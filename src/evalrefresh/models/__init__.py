"""Model back ends. Internal."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalrefresh.core.params import LocalParams, ModelParams
from evalrefresh.models.local import LocalModel
from evalrefresh.models.model import Model, Writer
from evalrefresh.models.simulated import SimulatedModel

__all__ = ["Model", "Writer", "open_model", "open_writer"]

_BACKENDS: dict[str, Callable[[str, Any, Path], Model]] = {
    "local": LocalModel,
    "simulated": SimulatedModel,
}


def open_model(name: str, params: ModelParams, root: Path) -> Model:
    """Cheap: nothing is loaded until it is needed. Paths in `params` are relative to `root`."""
    return _BACKENDS[params.backend](name, params, root)


def open_writer(name: str, params: LocalParams, root: Path) -> Writer:
    """Load a model that is to write freely."""
    return LocalModel(name, params, root).writer()
