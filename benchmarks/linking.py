"""The error of linked scores on real models' answers to MMLU-Pro.

    python benchmarks/linking.py DATA [TRIALS]

Each trial draws a panel of 5 from the 29 models, and releases of 300 items. The other models take
only the last release. The truth is what each of them really scored on the first.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from evalrefresh.stats import Sitting, link

MATRIX = pd.read_csv(Path(sys.argv[1], "mmlu-pro", "matrix.csv"))
TRIALS = int(sys.argv[2]) if len(sys.argv) > 2 else 500
RIGHT = MATRIX.iloc[:, 2:].to_numpy(float).T
EASE = RIGHT.mean(axis=0)
ALL, SIZE = np.arange(len(EASE)), 300
rng = np.random.default_rng(1)


def sitting(models, items, right=RIGHT):
    rows = np.repeat(models, len(items)), np.tile(items, len(models))
    return Sitting("", *rows, right[rows])


def draw(pool, size=SIZE, used=(), weight=None):
    pool = np.setdiff1d(pool, used)
    chance = None if weight is None else weight[pool] / weight[pool].sum()
    return rng.choice(pool, size, replace=False, p=chance)


def replaced(first_pool, second_pool, weight=None, panel_from=None):
    def trial(order):
        first = draw(first_pool)
        panel = order[:5] if panel_from is None else order[np.isin(order, panel_from)][:5]
        second = draw(second_pool, used=first, weight=weight)
        return [sitting(panel, first), sitting(order, second)], first, np.setdiff1d(order, panel)

    return trial


def rotated(releases, harder, panel_of=lambda order, number: order[:5], spoil=None):
    """The oldest quarter of the items gives way each time."""

    def trial(order):
        stream = draw(ALL)
        stream = np.r_[stream, draw(harder, 75 * (releases - 1), used=stream)]
        items = [stream[75 * number :][:SIZE] for number in range(releases)]
        sittings = [sitting(panel_of(order, n), items[n]) for n in range(releases - 1)]
        newcomers = order[-10:]
        models = np.r_[panel_of(order, releases - 1), newcomers]
        right = spoil(RIGHT.copy(), order, items[-1]) if spoil else RIGHT
        return [*sittings, sitting(models, items[-1], right)], items[0], newcomers

    return trial


def leak(right, order, items):
    right[:, items[:40]] = 1
    return right


def improve(right, order, items):
    right[order[0]] = np.maximum(right[order[0]], right[RIGHT.mean(axis=1).argmax()])
    return right


def show(name, trial, trials=TRIALS):
    rows = []
    for _ in range(trials):
        sittings, first, judged = trial(rng.permutation(len(RIGHT)))
        last = link(sittings).scores[-len(np.unique(sittings[-1].model)) :]
        for one in (one for one in last if one.model in judged):
            truth = RIGHT[one.model, first].mean()
            error = one.linked - truth
            inside = one.low <= truth <= one.high
            rows.append((abs(one.raw - truth), abs(error), error, one.high - one.low, inside))
    figures = " | ".join(f"{100 * value:.1f}" for value in np.mean(rows, axis=0))
    print(f"| {name} | {figures}% |", flush=True)


if __name__ == "__main__":
    hard, easy = ALL[np.median(EASE) >= EASE], ALL[np.median(EASE) < EASE]
    law = ALL[MATRIX["category"].isin(["law", "engineering"])]
    weakest = np.argsort(RIGHT.mean(axis=1))[:10]
    print("| setting | raw error | linked error | bias | width | covered |\n" + "|---" * 6 + "|")
    show("All replaced, from the hardest 60%", replaced(ALL, ALL[np.quantile(EASE, 0.6) >= EASE]))
    show("All replaced, from the harder half", replaced(ALL, hard))
    show("All replaced, harder ones likelier", replaced(ALL, ALL, np.exp(-4 * EASE)))
    show("The easier half replaced by the harder", replaced(easy, hard))
    show("All replaced by law and engineering", replaced(ALL, law))
    show("The harder half, a panel from the 10 weakest", replaced(ALL, hard, panel_from=weakest))
    show("A quarter replaced by harder ones", rotated(2, hard))
    show("The same, and the whole panel changes", rotated(2, hard, lambda o, n: o[5 * n :][:5]))
    show("The same panel, 40 kept items leak", rotated(2, hard, spoil=leak))
    show("The whole panel changes, 40 leak", rotated(2, hard, lambda o, n: o[5 * n :][:5], leak))
    show("One panel model improves", rotated(2, hard, spoil=improve))
    show(
        "12 releases, a new panel model in each",
        rotated(12, hard, lambda o, n: o[n:][:5]),
        TRIALS // 4,
    )
