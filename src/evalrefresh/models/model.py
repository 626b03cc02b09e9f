"""What a back end has to provide."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from evalrefresh.core.types import Item, Json

Replies = list[tuple[Item, str]]


class Writer(Protocol):
    def write(self, requests: Sequence[str]) -> list[str]:
        """A free reply to each request, each in a conversation of its own."""


class Model(Protocol):
    @property
    def settings(self) -> Json:
        """Everything that decides a reply. Stored attempts are reused only if it is the same."""

    def answer(self, items: Sequence[Item]) -> Iterator[Replies]:
        """One reply for each item, in any order, in batches that can be stored as they come."""
