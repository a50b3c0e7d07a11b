"""Does syntax help? The comparisons of each dataset, in a few plain sentences."""

import textwrap

from treewise import metrics
from treewise.analysis.comparisons import Comparison, Kind, Study
from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.analysis.systems import System
from treewise.config.models import MODELS
from treewise.config.selection import DEFAULT_VARIANT, Selection
from treewise.reporting.labels import data_note, dataset_title, gap_note

_WIDTH = 100
_METHOD = (
    "Of several candidates, the best on dev is compared. Intervals are at 95%; p is corrected "
    "for all the comparisons on the dataset."
)


def verdict(selection: Selection) -> str:
    return study_verdict(Study(selection))


def study_verdict(study: Study) -> str:
    selection, paragraphs = study.selection, []
    for name, tests in study.evidence.items():
        if not tests:
            paragraphs.append(f"{dataset_title(selection, name)}: no verdict without a test set.")
        paragraphs += [_paragraph(study, name, evidence.split) for evidence in tests]
    paragraphs += [_METHOD] if paragraphs else ["Nothing was run."]
    paragraphs += map(gap_note, selection.gaps)
    filled = (textwrap.fill(text, _WIDTH, break_on_hyphens=False) for text in paragraphs)
    return "\n\n".join(filled) + "\n"


def _paragraph(study: Study, name: str, split: str) -> str:
    def best(kind: Kind, like: System | None = None) -> Comparison | None:
        candidates = [
            found
            for found in study.comparisons
            if (found.dataset, found.split, found.kind) == (name, split, kind)
            and found.treatment.system.variant == DEFAULT_VARIANT
        ]
        return max(candidates, key=lambda found: _preference(found, like), default=None)

    structure = best("structure")
    leader = structure.treatment.system if structure else None
    random = best("random-trees", leader)
    metric = metrics.TITLES[study.systems_of(name)[0].metric]
    shown = {
        "Structure against none": structure,
        "Parsed against random trees": random,
        "SCH against CE": best("sch-ce", leader),
    }
    sentences = [
        f"{dataset_title(study.selection, name, split)}: {_conclusion(structure, random)}",
        *(f"{question}: {_account(found)}" for question, found in shown.items() if found),
        f"Scores are {metric}.",
        data_note(study.selection, name),
    ]
    return " ".join(filter(None, sentences))


def _preference(found: Comparison, like: System | None) -> tuple[bool, bool, bool, float, float]:
    """Choose on dev, never on test. Induced trees are not syntax, so parsed ones come first."""
    system = found.treatment.system
    return (
        like is not None and system.model == like.model,
        _reads_parses(system),
        found.gain.seeds >= MIN_SEEDS,
        system.dev_score,
        found.control.system.dev_score,
    )


def _reads_parses(system: System) -> bool:
    return MODELS[system.model].structure != "induced" and not system.random_trees


def _is_clear(found: Comparison) -> bool:
    return found.p_corrected < ALPHA and found.gain.seeds >= MIN_SEEDS


def _conclusion(structure: Comparison | None, random: Comparison | None) -> str:
    if structure is None or not _reads_parses(structure.treatment.system):
        return "no verdict on syntax, which needs a model with parsed trees and one without."
    if structure.gain.seeds < MIN_SEEDS:
        return f"no verdict on syntax, which needs {MIN_SEEDS} seeds."
    if not _is_clear(structure):
        return "no clear effect of syntax; the interval shows how large one could still be."
    if structure.gain.value < 0:
        return "syntax hurts: the model without trees is better."
    if random is None:
        return "the model with trees is better; no run with random trees shows if syntax is why."
    if _is_clear(random) and random.gain.value > 0:
        return "syntax helps: parsed trees beat both no trees and random trees."
    return (
        "the model with trees is better, but parsed trees do not clearly beat random ones, "
        "so the gain may not come from syntax."
    )


def _account(found: Comparison) -> str:
    gain, (treatment, control) = found.gain, found.titles
    low, high = gain.interval
    seeds = "one seed, so seed variance is not covered"
    if gain.seeds > 1:
        seeds = f"{gain.seeds} seeds" + ("" if gain.seeds >= MIN_SEEDS else ", too few to judge")
    p = "p < 0.001" if found.p_corrected < 0.001 else f"p = {found.p_corrected:.2g}"
    reading = "a clear difference" if _is_clear(found) else "no clear difference"
    return (
        f"{treatment} scores {found.treatment_score:.1f} and {control} {found.control_score:.1f}, "
        f"{reading} ({gain.value:+z.1f} points, interval {low:+z.1f} to {high:+z.1f}, {p}; {seeds})."
    )
