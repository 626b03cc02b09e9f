"""params.yaml: every setting, validated in one place."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from evalrefresh.core import yamlfile
from evalrefresh.core.errors import InputError

FILE = "params.yaml"

Share = Annotated[float, Field(ge=0, le=1)]
Margin = Annotated[float, Field(gt=0, lt=1)]


def _in_any_case(data: Any) -> Any:
    """Settings that pick one of a few words take them in any case."""
    if not isinstance(data, dict):
        return data
    words = data.keys() & {"backend", "choices", "dtype", "isolation"}
    return data | {key: data[key].lower() for key in words if isinstance(data[key], str)}


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        if not isinstance(data := _in_any_case(data), dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


class LocalParams(Section):
    backend: Literal["local"]
    model: str
    revision: str = "main"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    choices: Literal["text", "letter"] = "text"
    max_tokens: Annotated[int, Field(ge=1)] = 256
    batch_size: Annotated[int, Field(ge=1)] = 48


class SimulatedParams(Section):
    backend: Literal["simulated"]
    ability: float = 0.0
    memorised: Share = 0.0
    harder_forms: dict[str, float] = {}


ModelParams = Annotated[
    LocalParams | SimulatedParams, Field(discriminator="backend"), BeforeValidator(_in_any_case)
]


class RotationParams(Section):
    share: Share = 0.25
    max_template_age: Annotated[int, Field(ge=1)] = 20
    strength: Annotated[int, Field(ge=2, le=3)] = 2


class GateParams(Section):
    max_sd: Margin = 0.05
    max_drift: Margin = 0.05


class SandboxParams(Section):
    isolation: Literal["auto", "bubblewrap", "landlock", "none"] = "auto"
    seconds: Annotated[int, Field(ge=1, le=600)] = 5


class DraftingParams(Section):
    author: LocalParams | None = None
    solver: LocalParams | None = None


class MlflowParams(Section):
    uri: str | None = None
    experiment: Annotated[str, Field(min_length=1)] = "evalrefresh"


class GitParams(Section):
    remote: Annotated[str, Field(pattern=r"^[^-]")] | None = None


class Params(Section):
    format: int = 1
    suites: list[str] = []
    forms: Annotated[int, Field(ge=2, le=26)] = 5
    rotation: RotationParams = RotationParams()
    gate: GateParams = GateParams()
    sandbox: SandboxParams = SandboxParams()
    drafting: DraftingParams = DraftingParams()
    mlflow: MlflowParams = MlflowParams()
    git: GitParams = GitParams()
    panel: Annotated[list[str], Field(min_length=1)]
    models: dict[str, ModelParams]

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for name in self.models:
            if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
                raise ValueError(f'the model name "{name}" may hold only letters, digits and .-_/')
        for name in self.panel:
            if name not in self.models:
                raise ValueError(f'"panel" names "{name}", which is not under "models"')
            if self.panel.count(name) > 1:
                raise ValueError(f'"panel" names "{name}" twice')
        return self


def read_params(root: Path) -> Params:
    document = yamlfile.parse(yamlfile.read_text(root / FILE, FILE), FILE)
    if isinstance(document.data, dict) and document.data.get("format") not in (None, "1"):
        raise InputError(f"{FILE} has a format that this version cannot read. Upgrade evalrefresh.")
    try:
        return Params.model_validate(document.data or {})
    except ValidationError as error:
        keys = [key for section in Section.__subclasses__() for key in section.model_fields]
        raise InputError(document.explain(error, keys)) from None
