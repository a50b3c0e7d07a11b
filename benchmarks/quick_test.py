"""How often the quick test decides, raises a false alarm, and covers the true gain.

    python benchmarks/quick_test.py FOLDER [--samples 300] [--first 0] [--only NAME ..]
                                           [--rival-samples 2] [--rival-corpora NAME ..]

Parses and results are kept in FOLDER, so a stopped run goes on. Each view's kernel is computed once
for a whole corpus, and samples are drawn from it: the rarity of features and the centres of vectors
are therefore the corpus's and not the sample's. The comparisons with rivals start from the texts.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from quick_test_corpora import SIZES, draw, load_pool
from quick_test_rivals import RIVALS, against
from scipy import stats

from treewise.analysis.quick import evidence_of
from treewise.analysis.rule import judge
from treewise.config.selection import DEFAULT_MARGIN
from treewise.corpus.records import Example
from treewise.kernel.decisions import Decisions, decisions_of
from treewise.kernel.findings import CUTS, study
from treewise.kernel.fitting import solve_exactly
from treewise.kernel.intervals import stacked_bits
from treewise.kernel.points import columns_of, kernel, points_of, scaling_of
from treewise.kernel.stack import stacked
from treewise.kernel.views import ARMS, VIEWS, blocks_of

# Each trial's corpus, sample size and labels.
TRIALS = {
    "semeval": ("semeval", 1000, "real"),
    "semeval-500": ("semeval", 500, "real"),
    "semeval-shuffled": ("semeval", 500, "shuffled"),
    "semeval-teacher": ("semeval", 1000, "teacher"),
    **{name: (name, 1000, "real") for name in ("sst5", "mams", "paws", "atec-20k", "ddi")},
}
TEACHER_SIZE = 3000
FEWEST_FOR_INTERVAL = 5


class Kernels:
    """Of every view, between all the decisions of a corpus."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.pool = name, load_pool(name, folder)
        self.decisions = decisions_of(self.pool.examples, self.pool.groups)
        self.grams = {view: self._gram(view, self.pool.examples) for view in VIEWS}

    def _gram(self, view: str, examples: Sequence[Example]) -> np.ndarray:
        columns = columns_of(blocks_of(view, self.pool.task, examples, self.pool.vectors))
        points = points_of(columns, scaling_of(columns))
        return kernel(points, points)

    @cached_property
    def of_other_trees(self) -> np.ndarray:
        """Each text has the heads and labels of the next text of its length."""
        by_length, examples = defaultdict(list), list(self.pool.examples)
        for row, example in enumerate(examples):
            by_length[len(example.texts[0].tokens)].append(row)
        for rows in by_length.values():
            for row, lender in zip(rows, np.roll(rows, 1), strict=True):
                other = self.pool.examples[lender].texts[0]
                text = replace(examples[row].texts[0], heads=other.heads, deprels=other.deprels)
                examples[row] = replace(examples[row], texts=(text,))
        return self._gram("tree", examples)

    @cached_property
    def teacher(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that a model without a parser was not trained on, and its chances for them."""
        rows, rest = draw(self.decisions.groups, TEACHER_SIZE, np.random.default_rng(0))
        part = self.decisions[rows]
        fits = [self.fit(self.grams[view], rows, rest, part, ()) for view in ARMS["no-parser"]]
        arm = stacked(self.pool.metric, part, part.held_out_prior, [fit[0][1] for fit in fits])
        tested = arm.on(self.decisions[rest], [fit[1] for fit in fits])
        return rest, np.exp(tested.log_probabilities)

    @staticmethod
    def fit(
        gram: np.ndarray, rows: np.ndarray, rest: np.ndarray, part: Decisions, cuts: Sequence[int]
    ) -> tuple[dict[int, np.ndarray], np.ndarray | None]:
        """A view's held-out scores of a sample, and its scores of the rest."""
        if not len(rest):
            return solve_exactly(gram[np.ix_(rows, rows)], part, cuts)[1], None
        band = gram[rows]
        coefficients, held_out = solve_exactly(band.take(rows, axis=1), part, cuts)
        return held_out, (coefficients.T @ band).T[rest]


def sample(kernels: Kernels, size: int, labels: str, seed: int) -> dict[str, object]:
    rng, everything = np.random.default_rng(seed), kernels.decisions
    rows, rest = draw(everything.groups, size, rng)
    part = everything[rows]
    if labels == "shuffled":
        part, rest = replace(part, answers=rng.permutation(part.answers)), rest[:0]
    if labels == "teacher":
        taught, chances = kernels.teacher
        chosen, _ = draw(everything.groups[taught], size, rng)
        rows, rest, answers = taught[chosen], rest[:0], rng.multinomial(1, chances[chosen])
        part = replace(everything[rows], answers=answers.argmax(axis=1))
    fits = {
        view: kernels.fit(gram, rows, rest[:0] if view == "made-up" else rest, part, CUTS)
        for view, gram in kernels.grams.items()
    }
    found = study(kernels.pool.metric, part, {view: fit[0] for view, fit in fits.items()})
    finding, arms = found.held_out, found.held_out.arms
    answer, reason = judge(evidence_of(finding, DEFAULT_MARGIN))
    row = {
        "answer": answer,
        "reason": reason,
        "converted": finding.is_converted,
        "rate": found.points_per_bit,
        **{name: asdict(getattr(finding, name)) for name in ("parser", "tags", "trees", "made_up")},
    }
    if len(rest):
        better, worse = (
            arms[name].on(everything[rest], [fits[view][1] for view in ARMS[name]])
            for name in ("trees", "no-parser")
        )
        row["true"] = {"bits": worse.bits - better.bits, "points": better.score - worse.score}
    if kernels.name == "semeval" and labels == "real":
        other, _ = kernels.fit(kernels.of_other_trees, rows, rest[:0], part, ())
        scores = [*(fits[view][0][1] for view in ARMS["tags"]), other[1]]
        arm = stacked(kernels.pool.metric, part, part.held_out_prior, scores)
        row["other_trees"] = {"bits": asdict(stacked_bits(arm, arms["tags"]))}
    return row


def resumed(path: Path, seeds: range, measure: Callable[[int], dict[str, object]]) -> pd.DataFrame:
    lines = path.read_text().splitlines() if path.exists() else []
    rows = {row["seed"]: row for row in map(json.loads, lines)}
    for seed in seeds:
        if seed not in rows:
            rows[seed] = {"seed": seed, **measure(seed)}
            with path.open("a") as stream:
                stream.write(json.dumps(rows[seed]) + "\n")
    return pd.json_normalize([rows[seed] for seed in seeds])


def rates(rows: pd.DataFrame) -> Iterator[tuple[str, float]]:
    yield "samples", len(rows)
    for column in "answer", "reason":
        yield from (100 * rows[column].value_counts() / len(rows)).add_prefix("% ").items()
    yield "% converted", 100 * rows["converted"].mean()
    for name in "parser", "tags", "trees", "made_up", "other_trees":
        if f"{name}.bits.low" in rows:
            yield f"{name}: bits", rows[f"{name}.bits.gain"].mean()
            yield f"{name}: % above zero", 100 * (rows[f"{name}.bits.low"] > 0).mean()
    for unit in "bits", "points":
        gain, low, high = (rows[f"parser.{unit}.{end}"] for end in ("gain", "low", "high"))
        yield from {f"{unit}": gain.mean(), f"{unit}: low": low.mean()}.items()
        yield f"{unit}: high", high.mean()
        if f"true.{unit}" in rows:
            yield f"{unit}: true", rows[f"true.{unit}"].mean()
            yield f"{unit}: % covered", 100 * rows[f"true.{unit}"].between(low, high).mean()


def compared(rows: pd.DataFrame, rival: str) -> str:
    means = f"kernel {rows['kernel'].mean():.1f}, {rival} {rows[rival].mean():.1f}"
    if len(rows) < FEWEST_FOR_INTERVAL:
        return means
    low, high = stats.ttest_rel(rows["kernel"], rows[rival]).confidence_interval()
    return f"{means}, difference {(low + high) / 2:+.1f} (95% interval {low:.1f} to {high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first sample")
    parser.add_argument("--only", nargs="+", choices=[*TRIALS, *RIVALS])
    parser.add_argument("--rival-samples", type=int, default=2)
    parser.add_argument("--rival-corpora", nargs="+", choices=SIZES, default=SIZES)
    options = parser.parse_args()
    folder, names = options.folder, options.only or [*TRIALS, *RIVALS]
    folder.mkdir(parents=True, exist_ok=True)
    kernels = lru_cache(1)(partial(Kernels, folder=folder))
    pool = lru_cache(1)(partial(load_pool, folder=folder))

    def trial(name: str, seed: int) -> dict[str, object]:
        corpus, size, labels = TRIALS[name]
        return sample(kernels(corpus), size, labels, seed)

    def duel(rival: str, corpus: str, seed: int) -> dict[str, object]:
        return against(rival, pool(corpus), seed)

    seeds, table = range(options.first, options.first + options.samples), {}
    for name in filter(TRIALS.__contains__, names):
        rows = resumed(folder / f"{name}.results.jsonl", seeds, partial(trial, name))
        table[name] = dict(rates(rows))
    if table:
        print(pd.DataFrame(table).round(3).to_string(na_rep=""), flush=True)
    seeds = range(options.first, options.first + options.rival_samples)
    for rival, corpus in product(filter(RIVALS.__contains__, names), options.rival_corpora):
        rows = resumed(folder / f"{corpus}.{rival}.jsonl", seeds, partial(duel, rival, corpus))
        print(f"{corpus}: {compared(rows, rival)}", flush=True)


if __name__ == "__main__":
    main()
