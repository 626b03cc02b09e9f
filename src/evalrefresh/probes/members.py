"""Membership: whether a model finds the originals' own words likelier than it should."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy import stats

from evalrefresh.core.types import Item, Likelihoods
from evalrefresh.probes.sampling import by_template
from evalrefresh.probes.tally import ALPHA, holm

VARIANTS = 2
Read = Sequence[Likelihoods] | None


@dataclass(frozen=True)
class Passage:
    """A text to score, and the item that it gives away."""

    item: Item
    original: bool
    text: str = field(repr=False)


@dataclass(frozen=True)
class Membership:
    templates: int
    auc: float
    low: float
    high: float
    p: float
    flagged: bool


def membership_texts(
    originals: Sequence[Item], variants: Sequence[Item], *, most: int
) -> list[Passage]:
    """For at most `most` templates, the original and then up to two variants that read otherwise.

    Score each passage's `text`, in this order.
    """
    public = {item.template: item for item in originals}
    own = by_template(item for item in variants if item.template in public)
    found = filter(None, (_passages(public[items[0].template], items) for items in own))
    return [passage for passages in islice(found, most) for passage in passages]


def _passages(original: Item, variants: Sequence[Item]) -> list[Passage]:
    """Options are laid out in too many ways to match a leak, so they are a last resort."""
    for show in (_question, _with_options):
        texts = {show(item): item for item in (*variants, original)}
        first = Passage(texts.pop(show(original)), True, show(original))
        if others := [Passage(item, False, text) for text, item in texts.items()]:
            return [first, *others[:VARIANTS]]
    return []


def _question(item: Item) -> str:
    return item.problem.question


def _with_options(item: Item) -> str:
    options = (f"{letter}. {option}" for letter, option in item.problem.lettered.items())
    return "\n".join([item.problem.question, *options])


def membership(
    passages: Sequence[Passage], model: Read, references: Sequence[Read]
) -> dict[str, Membership] | None:
    """`min_k` and `min_k_plus`, from what `likelihoods` gave for the passages' texts, in order.

    `references` must not hold the model itself. None where either side gave no likelihoods.
    """
    given = [reference for reference in references if reference]
    starts = [at for at, passage in enumerate(passages) if passage.original]
    if not model or not given or len(starts) < 2:
        return None
    found = {}
    for name, part in (("min_k", "logprobs"), ("min_k_plus", "standardised")):
        rows = [[getattr(text, part) for text in read] for read in (model, *given)]
        if all(all(row) for row in rows):
            scores = np.array([[np.sort(t)[: max(len(t) // 5, 1)].mean() for t in r] for r in rows])
            net = scores[0] - scores[1:].mean(axis=0)
            wins = [((np.sign(g[0] - g[1:]) + 1) / 2).mean() for g in np.split(net, starts[1:])]
            found[name] = (float(np.mean(wins)), max(float(stats.sem(wins)), 0.01))
    ps = holm([float(stats.norm.sf(auc, 0.6, error)) for auc, error in found.values()])
    return {
        name: Membership(len(starts), auc, max(auc - 2 * e, 0), min(auc + 2 * e, 1), p, p < ALPHA)
        for (name, (auc, e)), p in zip(found.items(), ps, strict=True)
    } or None
