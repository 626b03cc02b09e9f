"""Hugging Face models that run on this machine, so that no item leaves it."""

import hashlib
import importlib.util
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from evalrefresh.core.errors import Error, InputError, TransientError
from evalrefresh.core.model_params import LocalParams
from evalrefresh.core.progress import say
from evalrefresh.core.types import Json, Likelihoods, Reply, digest
from evalrefresh.models import prompts
from evalrefresh.models.model import Ask, Destination, Replies, Usage

if TYPE_CHECKING:
    from evalrefresh.models.engine import Engine

BATCH_CHARACTERS = 24_000
"""Long prompts go in smaller batches, to bound memory."""


class LocalModel:
    destination = Destination()

    def __init__(self, name: str, params: LocalParams, root: Path) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise InputError(
                f'The model "{name}" runs locally, which needs the "local" extra. In a clone of '
                'evalrefresh, run: pip install ".[local]"'
            )
        self._name, self._params = name, params
        folder = root / Path(params.model).expanduser()
        self._folder = folder if folder.is_dir() else None

    @cached_property
    def settings(self) -> Json:
        from evalrefresh.models.engine import pick_dtype

        settings = self._params.model_dump(
            exclude={"batch_size", "samples", "prompts", "temperature"}
        )
        return settings | {
            "model": self._folder.name if self._folder else self._params.model,
            "revision": self._revision(),
            "dtype": pick_dtype(self._params.dtype),
            "prompt": prompts.VERSION,
        }

    def _revision(self) -> str:
        """The commit that a branch or tag stands for now, or the digest of a folder's files."""
        if self._folder:
            return digest([_sha256(f) for f in sorted(self._folder.iterdir()) if f.is_file()])[:40]
        if re.fullmatch(r"[0-9a-f]{40}", self._params.revision):
            return self._params.revision
        from huggingface_hub import hf_hub_download

        try:
            config = hf_hub_download(
                self._params.model, "config.json", revision=self._params.revision
            )
        except Exception as error:
            raise self._load_error(error) from None
        return Path(config).parent.name

    def _load_error(self, error: Exception) -> Error:
        from huggingface_hub.errors import LocalEntryNotFoundError

        message = f'Cannot load the model "{self._name}": {str(error).strip().splitlines()[0]}'
        cause: BaseException | None = error
        while cause:
            status = getattr(getattr(cause, "response", None), "status_code", 0)
            if status in (401, 403, 404):
                break
            if status or isinstance(cause, LocalEntryNotFoundError | ConnectionError):
                return TransientError(f"{message} Check the network and run the command again.")
            cause = cause.__cause__
        return InputError(f'{message} Check its "model" and "revision" in params.yaml.')

    @cached_property
    def _engine(self) -> "Engine":
        from evalrefresh.models.engine import load_engine

        source, settings = str(self._folder or self._params.model), self.settings
        say(f"Loading {self._name}" + ("" if self._folder else ", which is downloaded only once"))
        try:
            return load_engine(source, settings["revision"], settings["dtype"])
        except Exception as error:
            raise self._load_error(error) from None

    def check(self) -> None:
        pass

    def estimate(self, asks: Sequence[Ask]) -> Usage:
        characters = sum(len(prompt.text) for batch in self._batches(asks) for _, prompt in batch)
        return Usage(len(asks), characters // 4, len(asks) * self._params.max_tokens)

    def write(self, requests: Sequence[str]) -> Iterator[list[tuple[int, Reply]]]:
        if asked := [prompts.Prompt(request, chat=True) for request in requests]:
            yield list(enumerate(map(Reply, self._engine.complete(asked, self._params.max_tokens))))

    def likelihoods(self, texts: Sequence[str]) -> list[Likelihoods] | None:
        return self._engine.read_aloud(texts)

    def answer(self, asks: Sequence[Ask]) -> Iterator[Replies]:
        for batch in self._batches(asks):
            asked = [prompt for _, prompt in batch]
            if asked[0].options:
                replies = [
                    ". ".join(list(ask.item.problem.lettered.items())[at])
                    for (ask, _), at in zip(batch, self._engine.choose(asked), strict=True)
                ]
            else:
                replies = self._engine.complete(asked, self._params.max_tokens)
            yield [(ask, Reply(reply)) for (ask, _), reply in zip(batch, replies, strict=True)]

    def _batches(self, asks: Sequence[Ask]) -> Iterator[list[tuple[Ask, prompts.Prompt]]]:
        """Prompts of one kind and of like length, which share a prefix and need little padding."""
        letters = self._params.choices == "letter"
        asked = [(ask, prompts.prompt_for(ask.item.problem, letters=letters)) for ask in asks]
        asked.sort(key=lambda pair: (pair[0].item.problem.kind, len(pair[1].text), pair[1].text))
        for _, group in groupby(asked, key=lambda pair: pair[0].item.problem.kind):
            batch: list[tuple[Ask, prompts.Prompt]] = []
            for ask, prompt in group:
                batch.append((ask, prompt))
                too_long = len(batch) * len(prompt.text) >= BATCH_CHARACTERS
                if too_long or len(batch) == self._params.batch_size:
                    yield batch
                    batch = []
            if batch:
                yield batch


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
