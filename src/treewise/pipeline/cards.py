"""Spreads the local jobs that use a GPU over the machine's cards."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from treewise.common.gpus import TOLD, VISIBLE
from treewise.pipeline.jobs import Job
from treewise.pipeline.plan import SCRATCH

SLOTS_A_CARD = 4  # one small model leaves most of a card idle


def tell_device_once() -> None:
    """Of the jobs that start from now on, only the first says which device it uses."""
    (marker := Path(SCRATCH, "device.told").absolute()).unlink(missing_ok=True)
    os.environ[TOLD] = str(marker)


class Cards:
    def __init__(self, names: Sequence[str]) -> None:
        self._taken = dict.fromkeys(names, 0)
        self._lock = threading.Lock()

    @property
    def slots(self) -> int:
        return SLOTS_A_CARD * len(self._taken)

    def claim(self, job: Job) -> int:
        """The slots that a job takes, which are a whole card's if it runs a transformer."""
        if not self._taken:
            return 0
        if job.rule == "states" or job.finetunes:
            return SLOTS_A_CARD
        return int(job.rule == "train" and job.params["wanted"].run.is_neural)

    @contextmanager
    def lent(self, slots: int) -> Iterator[dict[str, str]]:
        """The environment in which a job sees only the card that has the least to do."""
        if not (slots and self._taken):
            yield {}
            return
        with self._lock:
            card = min(self._taken, key=self._taken.__getitem__)
            self._taken[card] += slots
        try:
            yield {VISIBLE: card}
        finally:
            with self._lock:
                self._taken[card] -= slots
