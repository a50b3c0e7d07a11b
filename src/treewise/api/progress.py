"""Says what a study will train and about how long that takes, and shows one progress bar."""

import logging
from collections.abc import Sequence

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from treewise.common import durations
from treewise.corpus.storage import read_splits
from treewise.steps.runner import count_workers, train_all
from treewise.steps.suite import Suite
from treewise.steps.train import Training

_USUAL_EPOCHS = 20  # when training stops at a plateau
_BYTES_A_WORD = 5


def train_with_progress(suite: Suite, trainings: Sequence[Training], cores: int | None) -> None:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    waiting = [one for one in trainings if not suite.is_trained(one)]
    if not any(one.run.is_neural for one in waiting):  # a worker's start would cost more
        cores = 1
    workers = count_workers(suite.layout, waiting, cores)
    words = _count_words(suite, trainings[0])
    seconds = sum(_seconds(one, words) for one in waiting) / workers
    said = [_design(trainings)]
    if finished := len(trainings) - len(waiting):
        said.append(f"{finished} of them are finished, and are kept.")
    if any(one.run.is_neural for one in waiting) or seconds > 60:
        said.append(f"That should take about {durations.duration(seconds)}.")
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
    if run.is_kernel:
        return words / durations.WORDS_TESTED_A_SECOND
    if not run.is_neural:
        return 2
    epochs = (
        min(run.training.epochs, _USUAL_EPOCHS) if run.training.patience else run.training.epochs
    )
    speed = durations.WORDS_TRAINED_A_SECOND[run.kind.structure]
    if run.training.finetune:
        speed = durations.WORDS_TUNED_A_SECOND
    share = 0.4 if run.inputs.train_size else 1
    return 1 + share * epochs * words / speed


def _design(trainings: Sequence[Training]) -> str:
    if not any(one.run.is_neural for one in trainings) and any(
        one.run.is_kernel for one in trainings
    ):
        return "The quick test fits a kernel model to train and dev, with and without a parser."
    systems = {(one.wanted.experiment, one.wanted.system) for one in trainings}
    seeds = len({one.wanted.seed for one in trainings})
    said = f"This trains {len(systems)} models, the networks with {seeds} seed(s) each"
    if folds := trainings[0].run.inputs.folds:
        said += f" on {folds} folds"
    return f"{said}: {len(trainings)} runs."
