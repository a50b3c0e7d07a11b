"""The best checkpoints of a run, their average, and the state from which it resumes."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from treewise.common.errors import TreewiseError
from treewise.common.files import atomic_file, damaged
from treewise.training.optimizing import Optimizer
from treewise.training.progress import Progress

FORMAT_VERSION = 1
Weights = dict[str, Tensor]
log = logging.getLogger(__name__)


def write_tensors(path: Path, tensors: Weights) -> None:
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with atomic_file(path) as partial:
        save_file(packed, partial, {"format_version": str(FORMAT_VERSION)})


def read_tensors(path: Path) -> Weights:
    try:
        return load_file(path)
    except (SafetensorError, FileNotFoundError):
        raise damaged(path) from None


def trained_weights(model: nn.Module) -> Weights:
    """Frozen vectors are most of a model, so checkpoints leave them out."""
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


@torch.no_grad()
def load_weights(model: nn.Module, weights: Weights) -> None:
    for name, parameter in trained_weights(model).items():
        parameter.copy_(weights[name])


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    keep: int

    def _file(self, epoch: int) -> Path:
        return self.folder / f"epoch-{epoch}.safetensors"

    @property
    def _resume_file(self) -> Path:
        return self.folder / "resume.safetensors"

    def save(self, model: nn.Module, optimizer: Optimizer, progress: Progress) -> None:
        """In this order, a kill at any point leaves all that the resume file refers to."""
        best, weights = progress.best_epochs(self.keep), trained_weights(model)
        if progress.epoch in best:
            write_tensors(self._file(progress.epoch), weights)
        state = {f"model/{name}": weight for name, weight in weights.items()}
        state |= {f"optimizer/{name}": value for name, value in optimizer.state().items()}
        encoded = bytearray(json.dumps(asdict(progress)).encode())
        state["progress"] = torch.frombuffer(encoded, dtype=torch.uint8)
        write_tensors(self._resume_file, state)
        self._keep_only({self._resume_file, *map(self._file, best)})

    def resume(self, model: nn.Module, optimizer: Optimizer) -> Progress | None:
        """Restore the last finished epoch; None, with nothing changed, if there is none."""
        if not self.can_resume:
            return None
        try:
            state = read_tensors(self._resume_file)
            progress = Progress(**json.loads(state["progress"].numpy().tobytes()))
            for epoch in progress.best_epochs(self.keep):
                self.load(epoch)
        except TreewiseError as error:
            log.warning(
                "%s: %s. Training starts over, to the same result.", error.file, error.cause
            )
            return None

        def section(prefix: str) -> Weights:
            return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}

        load_weights(model, section("model/"))
        optimizer.restore(section("optimizer/"))
        return progress

    def load(self, epoch: int) -> Weights:
        return read_tensors(self._file(epoch))

    def average(self, epochs: list[int]) -> Weights:
        total = {name: weight.double() for name, weight in self.load(epochs[0]).items()}
        for epoch in epochs[1:]:
            for name, weight in self.load(epoch).items():
                total[name] += weight
        return {name: (weight / len(epochs)).float() for name, weight in total.items()}

    @property
    def can_resume(self) -> bool:
        return self._resume_file.exists()

    def finish(self, best: list[int]) -> None:
        self._keep_only(set(map(self._file, best)))

    def _keep_only(self, kept: set[Path]) -> None:
        for path in set(self.folder.glob("*")) - kept:
            path.unlink()
