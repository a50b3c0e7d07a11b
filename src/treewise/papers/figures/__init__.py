"""The SCH paper's figures, and the test of its margin on the synthetic corpora."""

from collections.abc import Callable, Iterator
from functools import partial

from treewise.analysis.comparisons import Study
from treewise.common.tasks import TASKS
from treewise.papers.figures import classes, fairness, induced, margins, only_sch, paths, saliency
from treewise.papers.subject import Subject, papers_datasets
from treewise.reporting.figures import Drawing
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.table import Table

_OF_RELATIONS: dict[str, Callable[[Subject], Plot | Table]] = {
    "saliency": saliency.saliency,
    "margins": margins.densities,
    "margin-by-class": classes.margin_by_class,
    "confusion": classes.confusion,
    "only-sch": only_sch.only_sch,
    "path-saliency": paths.path_saliency,
    "induced-margin": induced.induced_margin,
    "induced-labels": induced.induced_labels,
}


def drawings(study: Study) -> Iterator[Drawing]:
    for dataset in study.datasets:
        settings = study.selection.datasets[dataset].settings
        subject = Subject(study, dataset, study.systems_of(dataset)[0].shown_splits[0])
        if settings.task == "relation" and dataset in papers_datasets(study):
            for name, draw in _OF_RELATIONS.items():
                yield Drawing(name, partial(draw, subject), dataset, subject.split)
        if settings.synthetic and not TASKS[settings.task].labels_spans:
            yield Drawing(
                "fair-margin", partial(fairness.fair_margin, subject), dataset, subject.split
            )
