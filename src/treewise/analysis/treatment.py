"""What is kept for the declared treatment alone: its parses, and its decisions on other trees."""

from dataclasses import replace
from pathlib import Path

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.significance import Estimate
from treewise.config.data import HELD_OUT
from treewise.corpus.groups import held_out_in_turn
from treewise.corpus.records import Example
from treewise.corpus.storage import read_examples


def parsed_examples(study: Study, answer: Answer) -> dict[str, Example] | None:
    """The tested examples with their trees, by id. With folds, each run has a part of them."""
    if not (folders := _folders(study, answer, "parses")):
        return None
    if answer.split == HELD_OUT:
        [folder] = folders.values()
        splits = {name: [*read_examples(folder / f"{name}.jsonl.gz")] for name in ("train", "dev")}
        return {example.id: example for example in held_out_in_turn(splits)}
    files = (folder / f"{answer.split}.jsonl.gz" for folder in dict.fromkeys(folders.values()))
    return {example.id: example for file in files for example in read_examples(file)}


def swap_effect(study: Study, answer: Answer) -> Estimate | None:
    """The score on the control's trees less that on the parses, of the same trained models."""
    if not (folders := _folders(study, answer, "swapped")):
        return None
    parsed = answer.treatment.under("weights")
    return study.gain(replace(parsed, folders=folders), parsed, answer.split)


def _folders(study: Study, answer: Answer, kind: str) -> dict[int, Path] | None:
    kept = {Path(run.folder): at for run in study.selection.runs if (at := getattr(run, kind))}
    runs = answer.treatment.folders
    if not (answer.treatment.test_splits and kept.keys() >= set(runs.values())):
        return None
    return {seed: Path(kept[folder]) for seed, folder in runs.items()}
