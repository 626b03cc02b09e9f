"""The capped sample of templates that a probe is run on."""

from collections.abc import Iterable

from evalrefresh.core.types import Item, digest


def by_template(items: Iterable[Item]) -> list[list[Item]]:
    """Each template's distinct items, in an order that looks random and never changes.

    The first few are a sample that holds from quarter to quarter, as far as items are kept.
    """
    found: dict[str, dict[str, Item]] = {}
    for item in sorted(items, key=lambda item: (item.id, item.form)):
        found.setdefault(item.template, {}).setdefault(item.id, item)
    return [list(found[name].values()) for name in sorted(found, key=digest)]
