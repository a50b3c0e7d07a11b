"""Says what a study will train and about how long that takes, and shows one progress bar."""

import logging
from collections.abc import Sequence

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from treewise.corpus.storage import read_splits
from treewise.steps.runner import count_workers, train_all
from treewise.steps.suite import Suite
from treewise.steps.train import Training

# Rough speeds of one core, at the default sizes.
_WORDS_A_SECOND = {"none": 25_000, "dependencies": 18_000, "induced": 9_000, "constituents": 5_000}
_WORDS_TUNED_A_SECOND = 800  # of MiniLM
_USUAL_EPOCHS = 20  # when training stops at a plateau
_BYTES_A_WORD = 5


def train_with_progress(suite: Suite, trainings: Sequence[Training], cores: int | None) -> None:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    waiting = [one for one in trainings if not suite.is_trained(one)]
    workers = count_workers(suite.layout, waiting, cores)
    words = _count_words(suite, trainings[0])
    minutes = sum(_seconds(one, words) for one in waiting) / workers / 60
    said = [_design(trainings)]
    if finished := len(trainings) - len(waiting):
        said.append(f"{finished} of them are finished, and are kept.")
    if waiting:
        said.append(f"That should take about {_duration(minutes)}.")
    console.print(" ".join(said))

    log = logging.getLogger("treewise")
    level = log.level
    log.setLevel(logging.WARNING)  # the lines of each epoch would push the bar away
    columns = "Training", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    try:
        with Progress(*columns, console=console) as progress:
            for _ in progress.track(train_all(suite, trainings, cores), total=len(trainings)):
                pass
    finally:
        log.setLevel(level)


def _count_words(suite: Suite, training: Training) -> float:
    splits = read_splits(suite.layout.examples(training.encoding.corpus)).values()
    texts = (text.raw for split in splits for example in split for text in example.texts)
    return sum(len(raw.encode(errors="replace")) for raw in texts) / _BYTES_A_WORD


def _seconds(training: Training, words: float) -> float:
    run = training.run
    if not run.is_neural:
        return 2
    epochs = (
        min(run.training.epochs, _USUAL_EPOCHS) if run.training.patience else run.training.epochs
    )
    speed = _WORDS_TUNED_A_SECOND if run.training.finetune else _WORDS_A_SECOND[run.kind.structure]
    share = 0.4 if run.inputs.train_size else 1
    return 1 + share * epochs * words / speed


def _design(trainings: Sequence[Training]) -> str:
    systems = {(one.wanted.experiment, one.wanted.system) for one in trainings}
    seeds = len({one.wanted.seed for one in trainings})
    said = f"This trains {len(systems)} models, the networks with {seeds} seed(s) each"
    if folds := trainings[0].run.inputs.folds:
        said += f" on {folds} folds"
    return f"{said}: {len(trainings)} runs."


def _duration(minutes: float) -> str:
    if minutes < 1.5:
        return "a minute"
    return f"{minutes:.0f} minutes" if minutes < 100 else f"{minutes / 60:.0f} hours"
