"""Templates whose variants are not equally hard."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from evalrefresh.stats.cells import (
    Cells,
    Codes,
    Mask,
    Scores,
    as_cells,
    centred,
    group,
    means,
    ratio,
    sums,
)
from evalrefresh.stats.multiple import false_discovery

_HITS = 20
"""Shuffling stops once so many shuffles were as uneven as the data, or once a flag is safe."""
_BUDGET = 60_000_000
"""How many results are shuffled in all, which bounds the time."""
_BATCH = 2_000_000
_MANY, _SOME = 10, 1.5
"""A variant's variance in units of the largest single result: enough to skip or extend shuffles."""


@dataclass(frozen=True)
class Uneven:
    template: int
    spread: float
    """Its easiest variant's score minus its hardest's, noise included."""
    hardest_form: int
    p: float
    """Adjusted for false discoveries."""


def uneven_templates(scores: Scores | Cells, *, fdr: float = 0.05) -> list[Uneven]:
    """The templates whose variants differ, surest first. At most `fdr` of them are expected false.

    `scores` is `[models, templates, forms]`, with a fourth axis for repeats if there are any. Each
    model's results on a template are shuffled among its variants, so abilities cancel.
    """
    cells = _without_copies(as_cells(scores))
    block, _ = group(cells.model, cells.template)
    within = centred(block, cells.score)
    # A model that does the same on every variant is no evidence, whichever way it is shuffled.
    telling = sums(block, within**2)[block] > 1e-12
    if not telling.any():
        return []
    test = _Test(cells.where(telling))
    adjusted = false_discovery(test.p_values(fdr))
    effects = means(group(cells.template, cells.form)[0], within)
    items = cells.where(group(cells.template, cells.form)[1])
    order = np.lexsort((effects, items.template))
    flagged = np.flatnonzero(adjusted <= fdr)
    flagged = flagged[np.lexsort((-test.statistic[flagged], adjusted[flagged]))]
    names = test.names[flagged]
    hardest = order[np.searchsorted(items.template, names)]
    easiest = order[np.searchsorted(items.template, names, side="right") - 1]
    spread = np.minimum(effects[easiest] - effects[hardest], 1)
    columns = (names, spread, items.form[hardest], adjusted[flagged])
    return [Uneven(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _without_copies(cells: Cells) -> Cells:
    """A model whose repeats never disagree is deterministic, so they count once."""
    cell, first = group(cells.model, cells.template, cells.form)
    keep = sums(cells.model, centred(cell, cells.score) ** 2)[cells.model] > 1e-12
    keep[first] = True
    return cells.where(keep)


class _Test:
    """Cochran's Q for each template, extended to holes, repeats and fractions."""

    def __init__(self, cells: Cells) -> None:
        cells = cells.where(np.lexsort((cells.model, cells.template)))
        self.template, first = group(cells.template)
        self.names = cells.template[first]
        self.block, _ = group(self.template, cells.model)
        self.item, first = group(self.template, cells.form)
        self.owner = self.template[first]
        self.within = centred(self.block, cells.score)
        size = sums(self.block)[self.block]
        cell, _ = group(self.block, cells.form)
        spread = sums(self.block, self.within**2)[self.block] / (size - 1)
        variance = sums(self.item, spread * (1 - sums(cell)[cell] / size))
        self.variants = sums(self.owner, variance > 1e-12)
        self.weight = ratio(ratio(self.variants - 1, self.variants)[self.owner], variance)
        self.statistic = sums(self.owner, self.weight * sums(self.item, self.within) ** 2)
        largest, least = np.zeros(len(self.names)), np.full(len(self.names), np.inf)
        np.maximum.at(largest, self.template, self.within**2)
        np.minimum.at(least, self.owner, variance)
        self.evidence = least / largest

    def p_values(self, fdr: float) -> Scores:
        """From shuffles, where counts are small and the template might be flagged."""
        freedom = np.where(self.variants > 1, self.variants - 1, np.nan)
        rough = np.asarray(special.chdtrc(freedom, self.statistic))
        shuffled = (rough <= 2 * fdr) & (self.evidence < _MANY)
        hits, draws = np.zeros(len(rough)), np.zeros(len(rough))
        rng, budget, batch, going = np.random.default_rng(0), _BUDGET, 128, shuffled
        p = np.where(shuffled, 1, rough)
        while going.any() and draws.max() < 4 * len(rough) / fdr + 1000:
            rows = np.flatnonzero(going[self.template])
            if not (batch := min(batch, budget // len(rows))):
                break
            hits[going] += self._hits(rows, going, batch, rng)
            draws[going] += batch
            p[going] = (hits[going] + 1) / (draws[going] + 1)
            going = going & (hits < _HITS) & (false_discovery(p) > fdr / 4)
            budget, batch = budget - batch * len(rows), 2 * batch
        # In a very large table the shuffles run out before they reach the level that is needed.
        beyond = going & (hits == 0) & (self.evidence >= _SOME)
        return np.where(beyond, np.minimum(p, rough), p)

    def _hits(self, rows: Codes, going: Mask, draws: int, rng: np.random.Generator) -> Scores:
        size = sums(self.block)[self.block[rows]].astype(np.intp)
        order = np.argsort(size, kind="stable")  # Blocks of one size are shuffled as one array.
        rows, (sizes, starts) = rows[order], np.unique(size[order], return_index=True)
        parts = [
            v.reshape(-1, n)
            for v, n in zip(np.split(self.within[rows], starts[1:]), sizes, strict=True)
        ]
        items, item = np.unique(self.item[rows], return_inverse=True)
        to_items = sparse.csr_array((np.ones(len(rows)), (item, np.arange(len(rows)))))
        owners = group(self.owner[items])[0]
        to_templates = sparse.csr_array((self.weight[items], (owners, np.arange(len(items)))))
        hits, step = np.zeros(int(going.sum())), max(_BATCH // len(rows), 1)
        for done in range(0, draws, step):
            count = min(step, draws - done)
            copies = (np.broadcast_to(part, (count, *part.shape)) for part in parts)
            dealt = np.hstack([rng.permuted(copy, axis=2).reshape(count, -1) for copy in copies])
            statistics = to_templates @ (to_items @ dealt.T) ** 2
            hits += (statistics >= self.statistic[going, None] - 1e-9).sum(axis=1)
        return hits
