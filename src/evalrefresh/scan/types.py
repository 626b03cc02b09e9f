"""What the matchers look for, and what they find."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Level = Literal["exact", "near", "paraphrase", "gpt4"]


@dataclass(frozen=True, repr=False)
class Target:
    """An item to look for."""

    id: str
    question: str
    answer: str = ""
    choices: tuple[str, ...] = ()
    template: str | None = None
    """Variants of one template share most of their text, which does not make it boilerplate."""
    values: tuple[str, ...] = ()
    """Its slots' values, where they are known."""


def leaves(values: Any) -> Iterator[Any]:
    """An item's slot values one by one, with linked slots and lists taken apart."""
    if isinstance(values, dict | list):
        for part in values.values() if isinstance(values, dict) else values:
            yield from leaves(part)
    else:
        yield values


@dataclass(frozen=True)
class Hit:
    """One target in one document of a batch."""

    document: int
    item: str
    """A target's id, or for the method `canary`, the canary."""
    method: str
    """`sibling` is a copy with other names or numbers. It counts against the template alone."""
    coverage: float
    has_answer: bool
    spans: tuple[tuple[int, int], ...]
    """Every place of it in the document, as offsets into its UTF-8 bytes, in order."""


class Matcher(Protocol):
    def match(self, documents: Any) -> list[Hit]:
        """At most one hit for each target and document. `documents` is an Arrow string array."""
