"""Draws every figure that the selection allows, and the page that shows them."""

import logging
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from treewise.analysis.comparisons import Study
from treewise.common.files import write_text
from treewise.common.tasks import TASKS
from treewise.reporting.figures import canvas, classes, induced, margins, paths
from treewise.reporting.figures.answers import answers
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.captions import CAPTIONS
from treewise.reporting.figures.curves import curves
from treewise.reporting.figures.examples import only_sch
from treewise.reporting.figures.fairness import fair_margin
from treewise.reporting.figures.gains import gains
from treewise.reporting.figures.saliency import saliency
from treewise.reporting.figures.subject import NotDrawn, Subject
from treewise.reporting.figures.tree_quality import tree_quality
from treewise.reporting.labels import data_note, dataset_title, gap_note
from treewise.reporting.render import RENDERERS, markdown_text, to_markdown
from treewise.reporting.table import Table

log = logging.getLogger(__name__)

Drawing = Callable[[Subject], Plot | Table]
_OF_RELATIONS: dict[str, Drawing] = {
    "saliency": saliency,
    "margins": margins.densities,
    "margin-by-class": classes.margin_by_class,
    "confusion": classes.confusion,
    "only-sch": only_sch,
    "path-saliency": paths.path_saliency,
    "induced-margin": induced.induced_margin,
    "induced-labels": induced.induced_labels,
}


def write_gallery(study: Study, folder: Path, only: Container[str] | None = None) -> None:
    """`only` names the figures to draw; by default, all."""
    selection = study.selection
    blocks, not_drawn = [], [gap_note(gap) for gap in selection.gaps]
    with canvas.house_style():
        for name, overview in {"answers": answers, "gains": gains}.items():
            if only is not None and name not in only:
                continue
            try:
                blocks.append(_write_plot(overview(study), name, CAPTIONS[name][0], folder))
            except NotDrawn as lack:
                not_drawn.append(f"{CAPTIONS[name][0].rstrip('?')}: {lack}.")
        for dataset in dict.fromkeys(system.dataset for system in study.systems):
            subject = Subject(study, dataset)
            for name, draw in _drawings(subject):
                if only is not None and name not in only:
                    continue
                split = "test" if name == "curves" else subject.split
                title = f"{dataset_title(selection, dataset, split)}: {CAPTIONS[name][0]}"
                try:
                    drawn = draw(subject)
                except NotDrawn as lack:
                    not_drawn.append(f"{title.rstrip('?')}: {lack}.")
                    continue
                notes = list(filter(None, [*drawn.notes, data_note(selection, dataset)]))
                blocks.append(_write(replace(drawn, notes=notes), name, dataset, title, folder))
    if not_drawn:
        listing = "".join(f"- {markdown_text(line)}\n" for line in not_drawn)
        blocks.append(f"## Not drawn\n\n{listing}")
    heading = f"# Figures of the suite {markdown_text(selection.suite)}\n"
    write_text(folder / "README.md", "\n".join([heading, *blocks]))


def _drawings(subject: Subject) -> Iterator[tuple[str, Drawing]]:
    settings = subject.study.selection.datasets[subject.dataset].settings
    yield "curves", curves
    if any(system.corruption for system in subject.systems):
        yield "tree-quality", tree_quality
    if settings.task == "relation":
        yield from _OF_RELATIONS.items()
    if settings.synthetic and not TASKS[settings.task].labels_spans:
        yield "fair-margin", fair_margin


def _write(drawn: Plot | Table, name: str, dataset: str, title: str, folder: Path) -> str:
    stem = f"{name}--{dataset}"
    if isinstance(drawn, Plot):
        return _write_plot(drawn, stem, title, folder)
    table = replace(drawn, title=title, notes=[CAPTIONS[name][1], *drawn.notes])
    _write_caption(stem, folder)
    for suffix, render in RENDERERS.items():
        write_text(folder / f"{stem}.{suffix}", render(table))
    return f"{to_markdown(table)}\n{_links(stem, *RENDERERS)}\n"


def _write_plot(plot: Plot, stem: str, title: str, folder: Path) -> str:
    notes = canvas.save(plot, title, folder / stem)
    for note in notes:
        if note not in plot.notes:  # a font is missing
            log.warning("%s: %s", stem, note)
    caption = " ".join([_write_caption(stem, folder), *notes])
    return (
        f"## {markdown_text(title)}\n\n![{markdown_text(title)}]({quote(stem)}.png)\n\n"
        f"{markdown_text(caption)}\n\n{_links(stem, *canvas.FORMATS)}\n"
    )


def _write_caption(stem: str, folder: Path) -> str:
    """The report reads it as reStructuredText, so it must hold no text of the user's."""
    caption = CAPTIONS[stem.partition("--")[0]][1]
    write_text(folder / f"{stem}.txt", f"{caption}\n")
    return caption


def _links(stem: str, *suffixes: str) -> str:
    return ", ".join(f"[{suffix}]({quote(stem)}.{suffix})" for suffix in suffixes)
