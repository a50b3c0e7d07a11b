"""The results in brief: for the terminal, and for `dvc metrics` and `dvc plots`."""

from collections.abc import Iterator, Sequence

import pandas as pd

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System, find, system_title
from treewise.components import Loss
from treewise.components.registry import named
from treewise.config.selection import DEFAULT_VARIANT
from treewise.corpus import metrics
from treewise.reporting.labels import dataset_title, gap_note
from treewise.reporting.render import wrapped
from treewise.reporting.results import Results, shown_splits
from treewise.reporting.table import Row, Table, distinct, text_of
from treewise.reporting.tables.notes import score_notes

_NAME_WIDTH = 36
_CURVE_COLUMNS = ["dataset", "run", "seed", "epoch", "train_loss", "dev_score"]


def headline_text(results: Results) -> str:
    selection, systems = results.selection, results.study.systems
    lines = [f"Suite {selection.suite}: scores in percent, mean ± SD over seeds."]
    if systems:
        lines += ["", _line("", "Seeds", [*_loss_titles(results).values()], "SCH gain")]
    else:
        lines.append("Nothing was run.")
    names = distinct(system.dataset for system in systems)
    for name in sorted(names, key=lambda name: not selection.datasets[name].settings.synthetic):
        own = results.study.systems_of(name)
        for split in shown_splits(own[0]):
            title = dataset_title(selection, name, split)
            lines.append(f"{title}: {metrics.TITLES[own[0].metric]}")
            lines += _score_lines(results, own, split)
    if selection.gaps:
        lines += ["", *map(gap_note, selection.gaps)]
    return "".join(map(wrapped, lines))


def headline_table(results: Results, systems: Sequence[System]) -> Table:
    selection, datasets = results.selection, distinct(system.dataset for system in systems)
    by_dataset = {name: [s for s in systems if s.dataset == name] for name in datasets}
    rows: list[Row] = [
        {"Dataset": dataset_title(selection, name, split) if len(datasets) > 1 else None, **row}
        for name, own in by_dataset.items()
        for split in shown_splits(own[0])
        for row in _score_rows(results, own, split)
    ]
    return Table("headline", "Scores", rows, score_notes(selection, systems))


def _loss_titles(results: Results) -> dict[str, str]:
    used = {"ce", "sch", *(system.loss for system in results.study.systems)}
    return {name: loss.title for name, loss in named(Loss).items() if name in used}


def _score_rows(results: Results, systems: list[System], split: str) -> Iterator[Row]:
    dataset, titles = systems[0].dataset, _loss_titles(results)
    for model, variant in dict.fromkeys((system.model, system.variant) for system in systems):
        by_loss = {loss: find(systems, dataset, model, loss, variant) for loss in titles}
        seeds = [str(len(system.records)) for system in by_loss.values() if system]
        yield {
            "Model": system_title(model, variant=variant),
            "Seeds": seeds[0] if len(set(seeds)) == 1 else "/".join(seeds),
            **{titles[loss]: results.score(s, split) for loss, s in by_loss.items()},
            "SCH gain": results.sch_gain(by_loss["sch"], split),
        }


def _score_lines(results: Results, systems: list[System], split: str) -> Iterator[str]:
    for row in _score_rows(results, systems, split):
        title, seeds, *scores, gain = map(text_of, row.values())
        if len(title) > _NAME_WIDTH:
            yield f"  {title}"
            title = ""
        yield _line(title, seeds, scores, gain)


def _line(name: str, seeds: str, scores: list[str], gain: str) -> str:
    cells = "".join(f"{score:>15}" for score in scores)
    return f"  {name:<{_NAME_WIDTH}}{seeds:>6}{cells}{gain:>10}".rstrip()


def _run_name(system: System) -> str:
    """Unlike a run's identity it outlives a change of settings, so DVC can match two versions."""
    variant = "" if system.variant == DEFAULT_VARIANT else f"-{system.variant}"
    return f"{system.model}-{system.loss}{variant}"


def headline_metrics(results: Results) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for system in results.study.systems:
        for split in shown_splits(system):
            name = system.dataset if split == "test" else f"{system.dataset}/{split}"
            if score := results.score(system, split):
                found.setdefault(name, {})[_run_name(system)] = round(score.value, 4)
    return found


def curves_frame(study: Study) -> pd.DataFrame:
    rows = [
        (
            *(system.dataset, _run_name(system), seed),
            *(int(point["epoch"]), point["train_loss"], point["dev_score"]),
        )
        for system in study.systems
        for seed, record in system.records.items()
        for point in record.curve
    ]
    return pd.DataFrame(rows, columns=_CURVE_COLUMNS)
