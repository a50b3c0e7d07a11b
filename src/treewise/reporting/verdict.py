"""Does syntax help? The comparisons of each dataset, in a few plain sentences."""

from treewise import metrics
from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Comparison, Kind, Study
from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.analysis.systems import System
from treewise.config.selection import DEFAULT_VARIANT, Selection
from treewise.reporting.labels import data_note, dataset_title, gap_note
from treewise.reporting.render import wrapped

_NOTICEABLE = 0.5  # points
_METHOD = (
    "Of several candidates, the best on dev is compared. Intervals are at 95%; p is corrected "
    "for all the comparisons of models on the dataset."
)


def sentences(study: Study, answer: Answer) -> list[str]:
    """The answer in a few plain sentences, of which any cautions come first."""
    return [f"The answer is: {answer.answer}."]


def verdict(selection: Selection) -> str:
    return study_verdict(Study(selection))


def study_verdict(study: Study) -> str:
    selection, paragraphs = study.selection, []
    for name, tests in study.evidence.items():
        if not tests:
            paragraphs.append([f"{dataset_title(selection, name)}: no verdict without a test set."])
        paragraphs += [_paragraph(study, name, evidence.split) for evidence in tests]
    paragraphs.append([_METHOD if paragraphs else "Nothing was run."])
    paragraphs += [[gap_note(gap)] for gap in selection.gaps]
    return "\n".join("".join(map(wrapped, lines)) for lines in paragraphs)


def _paragraph(study: Study, name: str, split: str) -> list[str]:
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
    return [
        f"{dataset_title(study.selection, name, split)}: {_conclusion(structure, random)}",
        *(f"  {question}: {_account(found)}" for question, found in shown.items() if found),
        *(_on_constituents(structure) if structure else []),
        f"  The metric is {metric}. {data_note(study.selection, name)}",
    ]


def _on_constituents(found: Comparison) -> list[str]:
    """F1-all can make trees look harmful where they only lack a node for some spans."""
    trees, flat = found.treatment.system, found.control.system
    if trees.metric != "span-f1":
        return []
    ours, theirs = (system.mean_score(found.split, "f1_const") for system in (trees, flat))
    if ours - found.treatment_score < _NOTICEABLE:
        return []
    return [
        f"  Spans that are not constituents count as misses for {trees.title}. Without them, it "
        f"scores {ours:.1f} and {flat.title} {theirs:.1f}."
    ]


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
    return system.kind.reads_trees() and not system.is_control


def _is_clear(found: Comparison) -> bool:
    return found.p_corrected < ALPHA and found.gain.seeds >= MIN_SEEDS


def _conclusion(structure: Comparison | None, random: Comparison | None) -> str:
    if structure is None or not _reads_parses(structure.treatment.system):
        return "no verdict on syntax, which needs a model with parsed trees and one without."
    if structure.gain.seeds < MIN_SEEDS:
        return f"no verdict on syntax, which needs {MIN_SEEDS} seeds."
    low, high = structure.gain.interval
    if not _is_clear(structure) and low * high > 0:
        return (
            f"the model with trees looks {'better' if low > 0 else 'worse'}, but not clearly so "
            "among this many comparisons; more seeds may settle it."
        )
    if not _is_clear(structure):
        return "no clear effect of syntax; the interval shows how large one could still be."
    if structure.gain.value < 0:
        return "syntax hurts: the model without trees is better."
    if random is None:
        return "the model with trees is better; no run with random trees shows if syntax is why."
    if random.gain.seeds < MIN_SEEDS:
        return f"the model with trees is better; random trees need {MIN_SEEDS} seeds to show why."
    if _is_clear(random) and random.gain.value > 0:
        return "syntax helps: parsed trees beat both no trees and random trees."
    return (
        "the model with trees is better, but parsed trees do not clearly beat random ones, "
        "so the gain may not come from syntax."
    )


def _account(found: Comparison) -> str:
    gain, (treatment, control) = found.gain, found.titles
    low, high = gain.interval
    p = "p < 0.001" if found.p_corrected < 0.001 else f"p = {found.p_corrected:.2g}"
    if gain.seeds == 1:
        reading = "With one seed, seed variance is not covered."
    elif gain.seeds < MIN_SEEDS:
        reading = f"{gain.seeds} seeds are too few to judge."
    else:
        reading = (
            f"Over {gain.seeds} seeds, that is {'clear' if _is_clear(found) else 'not clear'}."
        )
    return (
        f"{treatment} scores {found.treatment_score:.1f} and {control} {found.control_score:.1f}: "
        f"{gain.value:+z.1f} points (interval {low:+z.1f} to {high:+z.1f}, {p}). {reading}"
    )
