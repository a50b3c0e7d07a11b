"""The figures that every study gets, and how any figure becomes files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import NotAvailable
from treewise.common.files import write_text
from treewise.reporting.figures import canvas
from treewise.reporting.figures.answers import answers
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.curves import curves
from treewise.reporting.figures.tree_quality import tree_quality
from treewise.reporting.labels import data_note, dataset_title
from treewise.reporting.render import write_table
from treewise.reporting.table import Table, distinct

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Drawing:
    name: str
    draw: Callable[[], Plot | Table]  # may raise `NotAvailable`
    dataset: str = ""  # if it shows only one
    split: str = "test"  # any other is named in the title


def drawings(study: Study) -> Iterator[Drawing]:
    if any(answer.primary and answer.against_flat for answer in study.answers):
        yield Drawing("answers", partial(answers, study))
    for dataset in study.datasets:
        systems = study.systems_of(dataset)
        if trained := [system for system in systems if system.record.curve]:
            yield Drawing("curves", partial(curves, trained), dataset)
        if any(system.corruption for system in systems):
            split = systems[0].shown_splits[0]
            yield Drawing("tree-quality", partial(tree_quality, study, systems), dataset, split)


def write_figures(study: Study, wanted: Iterable[Drawing], folder: Path) -> None:
    """Those that the runs do not allow are listed in not-drawn.txt, with the cause."""
    not_drawn = []
    with canvas.house_style():
        for drawing in wanted:
            stem = "--".join(filter(None, [drawing.name, drawing.dataset]))
            try:
                drawn = drawing.draw()
            except NotAvailable as lack:
                not_drawn.append(f"{stem}: {lack}.\n")
                continue
            if dataset := drawing.dataset:
                title = f"{dataset_title(study.selection, dataset, drawing.split)}: {drawn.title}"
                notes = distinct([*drawn.notes, data_note(study.selection, dataset)])
                drawn = replace(drawn, title=title, notes=notes)
            if isinstance(drawn, Table):
                write_table(replace(drawn, name=stem), folder)
            elif warning := canvas.save(drawn, folder / stem):
                log.warning("%s: %s", stem, warning)
    if not_drawn:
        write_text(folder / "not-drawn.txt", "".join(not_drawn))
