"""params.yaml: every setting, validated in one place."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from evalrefresh.core import yamlfile
from evalrefresh.core.errors import InputError
from evalrefresh.core.model_params import LocalParams, ModelParams
from evalrefresh.core.section import Margin, Section, Share

FILE = "params.yaml"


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
        raise InputError(document.explain(error, _keys(Section))) from None


def _keys(section: type[Section]) -> list[str]:
    return [*section.model_fields, *(key for sub in section.__subclasses__() for key in _keys(sub))]
