"""One optimiser step over dense and sparse parameters, with a state that can be stored."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from treewise.components.neural import Neural


def _adam(
    parameters: list[nn.Parameter], tables: set[Tensor], rate: float
) -> list[torch.optim.Optimizer]:
    sparse = [parameter for parameter in parameters if parameter in tables]
    dense = [parameter for parameter in parameters if parameter not in tables]
    adam = torch.optim.Adam(dense, rate, fused=True)
    return [adam, torch.optim.SparseAdam(sparse, rate)] if sparse else [adam]


class Optimizer:
    def __init__(self, model: nn.Module, settings: Neural) -> None:
        self.clip = settings.clip
        self.parameters = [p for p in model.parameters() if p.requires_grad]
        tables = {m.weight for m in model.modules() if isinstance(m, nn.Embedding) and m.sparse}
        # A module with `own_rate` is pretrained, and takes Adam whatever the rest does.
        tuned: list[Any] = [module for module in model.modules() if hasattr(module, "own_rate")]
        apart = {parameter for module in tuned for parameter in module.parameters()}
        rest = [parameter for parameter in self.parameters if parameter not in apart]
        self.parts: list[torch.optim.Optimizer]
        if settings.optimizer == "adam":
            self.parts = _adam(rest, tables, settings.lr)
        elif settings.optimizer == "sgd":
            self.parts = [torch.optim.SGD(rest, settings.lr)]
        else:
            self.parts = [torch.optim.Adadelta(rest, settings.lr)]
        for module in tuned:
            self.parts += _adam([*module.parameters()], tables, module.own_rate)
        self._ratios = [part.defaults["lr"] / settings.lr for part in self.parts]

    def set_rate(self, rate: float) -> None:
        """A pretrained module's own rate follows in proportion."""
        for part, ratio in zip(self.parts, self._ratios, strict=True):
            part.param_groups[0]["lr"] = rate * ratio

    def step(self, losses: Iterable[Tensor]) -> float | None:
        """Descend on their sum, and return it. None, with no change, if anything is not finite."""
        for parameter in self.parameters:
            parameter.grad = None
        total = 0.0
        for loss in losses:
            loss.backward()
            total += loss.item()
        gradients = []
        for parameter in self.parameters:
            if parameter.grad is not None and parameter.grad.is_sparse:
                parameter.grad = parameter.grad.coalesce()
                gradients.append(parameter.grad.values())
            elif parameter.grad is not None:
                gradients.append(parameter.grad)
        norm = nn.utils.get_total_norm(gradients)
        if not (total + norm).isfinite():
            return None
        if norm > self.clip:
            for gradient in gradients:
                gradient.mul_(self.clip / norm)
        for part in self.parts:
            part.step()
        return total

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{parameter}.{name}": torch.as_tensor(value)
            for number, part in enumerate(self.parts)
            for parameter, values in part.state_dict()["state"].items()
            for name, value in values.items()
            if value is not None
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        restored = [part.state_dict() for part in self.parts]
        for key, value in state.items():
            number, parameter, name = key.split(".")
            # SparseAdam counts its steps in a plain integer.
            entry = value if value.is_floating_point() else int(value)
            restored[int(number)]["state"].setdefault(int(parameter), {})[name] = entry
        for part, content in zip(self.parts, restored, strict=True):
            part.load_state_dict(content)
