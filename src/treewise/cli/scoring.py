"""`treewise score`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from typer import BadParameter

from treewise.analysis.jackknife import Scored, contrast
from treewise.analysis.significance import MIN_SEEDS
from treewise.cli.options import Reading
from treewise.common.errors import TreewiseError
from treewise.config.checks import check_metric
from treewise.corpus import metrics
from treewise.reporting.verdict import gain_object
from treewise.reporting.wording import figures
from treewise.serving.matching import matched

_AGAINST = "--against"
_USAGE = f"Write: treewise score GOLD A1 A2 .. {_AGAINST} B1 B2 .."


def sides(words: Sequence[str]) -> tuple[list[Path], list[Path]]:
    """The files before the first `--against`, and those after it."""
    ours: list[Path] = []
    theirs: list[Path] = []
    side = ours
    for word in words:
        flag, _, value = word.partition("=")
        if flag == _AGAINST:
            side, word = theirs, value
        elif word.startswith("-") and word != "-" and not Path(word).exists():
            raise BadParameter(f"No such option: {flag}")
        side.extend([Path(word)] if word else [])
    if not ours or (side is theirs and not theirs):
        raise TreewiseError(f"{_AGAINST} needs files before it and after it", _USAGE)
    if len(ours) > 1 and not theirs:
        raise TreewiseError("several files of predictions need others to compare with", _USAGE)
    for files in (ours, theirs):
        if len({file.resolve() for file in files}) < len(files):
            remedy = "Give each seed's predictions once."
            raise TreewiseError("a file is named twice, and would count as two seeds", remedy)
    return ours, theirs


def score(
    gold: Path, predicted: Path, metric: str, task: str | None, reading: Reading, as_json: bool
) -> None:
    _check_metric(metric, task)
    found = matched(gold, [predicted], task, reading.options, metric)
    (table,), metric = found.tables, found.metric
    truth, guesses = table["gold"].tolist(), table["predicted"].tolist()
    scores = metrics.score_labels(metric, truth, guesses)
    headline = scores.pop(metrics.headline(metric))
    counts = {"gold": sum(map(bool, truth)), "predicted": sum(map(bool, guesses))}
    if as_json:
        print(json.dumps({"metric": metric, "score": headline, **scores, **counts}))
    else:
        print(f"{metrics.TITLES[metric]}: {headline:.2f}")
        parts = [f"{name} {value:.2f}" for name, value in scores.items()]
        print(", ".join([*parts, *(f"{count:,} {name}" for name, count in counts.items())]))


def compare(
    gold: Path,
    ours: list[Path],
    theirs: list[Path],
    metric: str,
    task: str | None,
    reading: Reading,
    as_json: bool,
) -> None:
    """The test behind every verdict. Each file is one seed of its system."""
    _check_metric(metric, task)
    found = matched(gold, [*ours, *theirs], task, reading.options, metric)
    groups, metric = found.groups(), found.metric
    first = Scored.of(metric, found.tables[: len(ours)], groups)
    second = Scored.of(metric, found.tables[len(ours) :], groups)
    gain = contrast((1, first), (-1, second))
    scores = {"score": first.scores.mean(), "against": second.scores.mean()}
    detectable = gain.detectable if math.isfinite(gain.detectable) else None
    if as_json:
        sizes = {"seeds": gain.seeds, "examples": gain.examples, "groups": gain.groups}
        more = {"detectable": detectable, "metric": metric, **scores, **sizes}
        print(json.dumps({**(gain_object(gain) or {}), **more}))
        return
    print(f"{metrics.TITLES[metric]}: {scores['score']:.2f} against {scores['against']:.2f}")
    value, low, high = figures(gain)
    print(f"Gain: {value} (95% interval {low} to {high}), p = {gain.p_value():.2g}")
    reach = f"{detectable:.2f}" if detectable else "nothing"
    print(
        f"Files: {len(ours)} against {len(theirs)}. Examples: {gain.examples:,}. "
        f"Groups: {gain.groups:,}. Detectable at 80% power: {reach}."
    )
    if gain.seeds == 1:
        print("With one file on a side, this leaves out how much its seeds differ.")
    elif gain.seeds < MIN_SEEDS:
        print(f"A verdict needs {MIN_SEEDS} seeds of each system.")


def _check_metric(metric: str, task: str | None) -> None:
    if task is not None:
        check_metric(metric, task)
    elif metric == "span-f1":
        raise TreewiseError(
            "span-f1 is the metric of the span tasks, and only of them",
            "Pass it together with --task entity, role, coref or srl.",
        )
