"""The page of `treewise explain`: one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from treewise.analysis.arcs import WordArc
from treewise.analysis.saliency import arc_saliency
from treewise.config.run import PARSED, Run
from treewise.corpus.records import Example, Text
from treewise.corpus.trees import project
from treewise.serving import ANCHORS, diagrams
from treewise.serving.answers import Prediction
from treewise.serving.predictor import Predictor
from treewise.tasks import TASKS


@dataclass(frozen=True)
class _Card:
    prediction: Prediction
    texts: list[list[diagrams.Row]]
    strongest: float  # the largest absolute saliency, which gets the deepest shade


def render(predictor: Predictor, examples: Sequence[Example], source: str, has_more: bool) -> str:
    model = predictor.model
    structure = model.run.kind.structure
    pages = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0], "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("page.html.jinja").render(
        cards=list(_cards(predictor, examples)),
        source=source,
        has_more=has_more,
        run=model.run,
        has_margin=model.run.objective.trains_flat_view,
        title=model.run.kind.title,
        language=model.preparation.language,
        structure=structure,
        origin=model.preparation.trees.get(structure, ""),
        shaded=_has_saliency(model.run),
        anchor=ANCHORS.get(model.run.task),
        most_words=diagrams.MOST_WORDS,
    )


def _has_saliency(run: Run) -> bool:
    return run.kind.has_saliency and not TASKS[run.task].labels_spans


def _cards(predictor: Predictor, examples: Sequence[Example]) -> Iterator[_Card]:
    run = predictor.model.run
    for chunk in predictor.chunks(examples):
        salient = arc_saliency(predictor.model, chunk.split) if _has_saliency(run) else None
        owners = ((number, row) for number, rows in enumerate(chunk.asked) for row in rows)
        for (number, row), prediction in zip(owners, chunk.predictions, strict=True):
            texts = chunk.split.examples[number].texts
            links = [
                _salient(text, salient[number][side], run) if salient else _plain(text, run)
                for side, text in enumerate(texts)
            ]
            drawn = [
                list(diagrams.rows(_words(text, row), own, text.sentence_starts or ()))
                for text, own in zip(texts, links, strict=True)
            ]
            strongest = max((abs(link.saliency or 0) for own in links for link in own), default=0)
            yield _Card(prediction, drawn, strongest)


def _salient(text: Text, arcs: Sequence[WordArc], run: Run) -> list[diagrams.Link]:
    is_parse = run.kind.structure == "dependencies" and run.inputs.trees == PARSED
    labels = text.deprels if is_parse else None
    return [
        diagrams.arc(arc.head, arc.dependent, labels[arc.dependent] if labels else "", arc.saliency)
        for arc in arcs
    ]


def _plain(text: Text, run: Run) -> list[diagrams.Link]:
    structure = run.kind.structure
    if run.inputs.trees != PARSED or structure in ("none", "induced"):
        return []
    if structure == "dependencies":
        return diagrams.parsed_arcs(text)
    return diagrams.phrases(text.tree or project(text.heads or (), text.pos, text.deprels))


def _words(text: Text, row: Example) -> list[diagrams.Word]:
    """Those that the row asks about are marked."""
    spans = {*row.predicates, *(span for instance in row.instances for span in instance.spans)}
    return [
        diagrams.Word(text.raw[start:end], any(low < end and start < high for low, high in spans))
        for start, end in text.tokens or ()
    ]
