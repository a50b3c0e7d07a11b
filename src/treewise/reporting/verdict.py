"""Does syntax help? Each answer in a few plain sentences, and as JSON."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.significance import MIN_SEEDS, Estimate
from treewise.analysis.systems import System
from treewise.common.tasks import TASKS
from treewise.config.run import GIVEN
from treewise.corpus import metrics
from treewise.reporting.cautions import cautions
from treewise.reporting.labels import data_kind, data_note, dataset_title, gap_note
from treewise.reporting.render import wrapped

_NOTICEABLE = 0.5  # points


def sentences(study: Study, answer: Answer) -> list[str]:
    """The answer in a few plain sentences, of which any cautions come first."""
    flat, control = answer.against_flat, answer.against_control
    if not (flat and control):
        return [*cautions(answer), _lack(study, answer), *_floor(answer)]
    return [
        *cautions(answer),
        _conclusion(answer, flat, control),
        *_gains(answer, flat, control),
        *_tags_and_spans(study, answer),
        *_floor(answer),
        _reach(study, answer, flat),
    ]


def answer_title(study: Study, answer: Answer) -> str:
    title = dataset_title(study.selection, answer.dataset, answer.split)
    return title if answer.primary else f"{title}, also {answer.treatment.title}"


def in_full(study: Study, answer: Answer) -> str:
    title = answer_title(study, answer)
    note = data_note(study.selection, answer.dataset) if answer.against_flat else ""
    return _paragraph(f"{title}:", filter(None, [*sentences(study, answer), note]))


def _paragraph(first: str, indented: Iterable[str] = ()) -> str:
    return "".join(map(wrapped, [first, *(f"  {line}" for line in indented)]))


def study_verdict(study: Study) -> str:
    """verdict.txt: the primary answers in full, and a line for each other one."""
    selection, paragraphs = study.selection, []
    for answer in study.answers:
        if answer.primary:
            paragraphs.append(in_full(study, answer))
        elif answer.against_flat and answer.against_control:
            line = (
                f"{answer_title(study, answer)}: {answer.answer}, with "
                f"{shown(answer.against_flat)} over its flat twin and "
                f"{shown(answer.against_control)} over its control."
            )
            paragraphs.append(_paragraph(line, cautions(answer)))
    gaps = (_paragraph(gap_note(gap)) for gap in selection.gaps)
    return "\n".join([*(paragraphs or [_paragraph("Nothing was run.")]), *gaps])


def verdict_json(study: Study) -> str:
    objects = [answer_object(study, answer) for answer in study.answers]
    return json.dumps(objects, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def answer_object(study: Study, answer: Answer) -> dict[str, Any]:
    """An element of verdict.json. docs/evidence.md describes it."""

    def score(system: System | None) -> float | None:
        return system.mean_score(answer.split) if system else None

    data, treatment, flat = study.selection.datasets[answer.dataset], answer.treatment, answer.flat
    return {
        "dataset": data.name,
        "model": treatment.model,
        "primary": answer.primary,
        "seeds": answer.seeds,
        "margin": answer.margin,
        "detectable": answer.detectable,
        "answer": answer.answer,
        "against_flat": gain_object(answer.against_flat),
        "against_control": gain_object(answer.against_control),
        "against_floor": gain_object(answer.against_floor),
        "tags": gain_object(answer.tags),
        "loss": treatment.loss,
        "variant": treatment.variant,
        "data": data_kind(data),
        "split": answer.split,
        "folds": data.folds,
        "metric": treatment.metric,
        "scores": {
            "treatment": score(treatment),
            "flat": score(flat),
            "control": score(answer.control),
            "untagged": score(answer.untagged),
        },
        "floors": {floor.model: score(floor) for floor in answer.floors},
        "would_settle": None,  # a noisy estimate cannot foretell it
        "cautions": cautions(answer),
        "sentences": sentences(study, answer),
    }


def gain_object(gain: Estimate | None) -> dict[str, float] | None:
    if gain is None:
        return None
    low, high = gain.interval
    return {"gain": gain.value, "low": low, "high": high, "p": gain.p_value()}


def shown(gain: Estimate, name: str = "") -> str:
    """As in `+1.2 (+0.3 to +2.1)`. An end near zero gets the digits that show its side."""
    low, high = gain.interval
    digits = ".2f" if min(abs(low), abs(high)) < 0.05 else ".1f"
    return f"{gain.value:+z{digits}} ({name}{low:+{digits}} to {high:+{digits}})"


def _points(value: float) -> str:
    return "1 point" if value == 1 else f"{value:g} points"


def _lack(study: Study, answer: Answer) -> str:
    if not answer.treatment.test_splits:
        return "Undecided: there is no verdict without a test set or folds."
    if study.selection.datasets[answer.dataset].treatment:
        return "Undecided: the treatment, its flat twin and its control have not all been run."
    model = answer.treatment.model if answer.treatment.kind.reads_trees() else "MODEL"
    return (
        "Undecided: no model was run with a flat twin and a control. "
        f"Set `treatment: {model}` for this dataset in params.yaml, or use `treewise ask`."
    )


def _conclusion(answer: Answer, flat: Estimate, control: Estimate) -> str:
    margin = _points(answer.margin)
    if answer.answer == "helps":
        if min(flat.interval[1], control.interval[1]) < answer.margin:
            return f"Syntax helps, though by less than the margin of {margin}."
        return "Syntax helps."
    if answer.answer == "hurts":
        return "Syntax hurts: the same model is better without its trees."
    if answer.answer == "no-meaningful-effect":
        if flat.interval[0] > 0:
            return (
                "Syntax has no meaningful effect: edges help, but trees that ignore the words come "
                f"within {margin} of parsed ones."
            )
        return f"Syntax has no meaningful effect: any gain from it is less than {margin}."
    if answer.seeds < MIN_SEEDS:
        return f"Undecided: an answer needs {MIN_SEEDS} seeds, and this has {answer.seeds}."
    return f"Undecided: the gain from syntax may be none, or may be more than {margin}."


def _gains(answer: Answer, flat: Estimate, control: Estimate) -> Iterator[str]:
    ours, twin, local = (arm.mean_score(answer.split) for arm in answer.arms)
    metric = metrics.TITLES[answer.treatment.metric]
    yield (
        f"{answer.treatment.title} scores {ours:.1f} by {metric}. Its gain is "
        f"{shown(flat, '95% interval ')} over its flat twin, which has no edges and scores "
        f"{twin:.1f}, and {shown(control)} over the control, whose trees ignore the words and "
        f"which scores {local:.1f}."
    )


def _tags_and_spans(study: Study, answer: Answer) -> Iterator[str]:
    treatment, split = answer.treatment, answer.split
    if answer.tags:
        yield f"The flat twin keeps the trees' tags, which add a further {shown(answer.tags)}."
    if not TASKS[treatment.task].labels_spans or treatment.kind.structure != "constituents":
        return
    source = "given" if treatment.record.settings.get("parser") == GIVEN else "parsed"
    yield (
        f"All three take their candidate spans from the {source} tree. That is syntax too, and is "
        "not in these gains."
    )
    if treatment.metric == "accuracy":
        if tiled := treatment.scores(split, "accuracy_tiled"):
            yield (
                "Spans that are not constituents count as misses; with them built from the nodes "
                f"that tile them, {treatment.title} scores {sum(tiled) / len(tiled):.1f}."
            )
        return
    on_nodes = treatment.mean_score(split, "f1_const")
    if on_nodes - treatment.mean_score(split) >= _NOTICEABLE:
        yield (
            "Spans that are not constituents count as misses; without them, "
            f"{treatment.title} scores {on_nodes:.1f}."
        )


def _floor(answer: Answer) -> Iterator[str]:
    if answer.floor and answer.against_floor:
        yield (
            f"The floor, {answer.floor.title}, scores {answer.floor.mean_score(answer.split):.1f}; "
            f"against it {answer.treatment.title} is at {shown(answer.against_floor)}."
        )


def _reach(study: Study, answer: Answer, gain: Estimate) -> str:
    folds = study.selection.datasets[answer.dataset].folds
    seeds = "1 seed" if answer.seeds == 1 else f"{answer.seeds} seeds"
    size = f"With {seeds} and {gain.examples:,} examples"
    if gain.groups < gain.examples:
        size += " in 1 group" if gain.groups == 1 else f" in {gain.groups:,} groups"
    if folds:
        size += f", tested in {folds} folds"
    if answer.detectable is None:
        return f"{size}, no gain could be detected."
    reach = _points(float(f"{answer.detectable:.2g}"))
    sentence = f"{size}, the smallest gain that could be detected at 80% power is {reach}."
    return f"{sentence} That leaves out how much seeds differ." if answer.seeds == 1 else sentence
