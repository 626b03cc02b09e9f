"""The settings of each model back end."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from evalrefresh.core.section import Section, Share, in_any_case

Count = Annotated[int, Field(ge=1)]
OURS = "local"
"""As a `provider`: nothing that the model is shown leaves our own machines."""


class Sampled(Section):
    samples: Annotated[int, Field(ge=1, le=1000)] = 1


class LocalParams(Sampled):
    backend: Literal["local"]
    model: str
    revision: str = "main"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    choices: Literal["text", "letter"] = "text"
    max_tokens: Count = 256
    batch_size: Count = 48


class SimulatedParams(Sampled):
    backend: Literal["simulated"]
    ability: float = 0.0
    memorised: Share = 0.0
    harder_forms: dict[str, float] = {}


class ExternalParams(Section):
    """A model that runs elsewhere. Its results come in through `evalrefresh ingest`."""

    backend: Literal["external"]
    revision: str | None = None
    provider: str | None = None


ModelParams = Annotated[
    LocalParams | SimulatedParams | ExternalParams,
    Field(discriminator="backend"),
    BeforeValidator(in_any_case),
]
