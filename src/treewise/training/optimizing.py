"""One optimiser step over dense and sparse parameters, with a state that can be stored."""

import torch
from torch import Tensor, nn

from treewise.components.neural import Neural


class Optimizer:
    def __init__(self, model: nn.Module, settings: Neural) -> None:
        self.clip = settings.clip
        self.parameters = [p for p in model.parameters() if p.requires_grad]
        tables = {m.weight for m in model.modules() if isinstance(m, nn.Embedding) and m.sparse}
        sparse = [p for p in self.parameters if p in tables]
        dense = [p for p in self.parameters if p not in tables]
        self.parts: list[torch.optim.Optimizer]
        if settings.optimizer == "adam":
            self.parts = [torch.optim.Adam(dense, settings.lr, fused=True)]
            self.parts += [torch.optim.SparseAdam(sparse, settings.lr)] if sparse else []
        elif settings.optimizer == "sgd":
            self.parts = [torch.optim.SGD(self.parameters, settings.lr)]
        else:
            self.parts = [torch.optim.Adadelta(self.parameters, settings.lr)]

    def set_rate(self, rate: float) -> None:
        for part in self.parts:
            part.param_groups[0]["lr"] = rate

    def step(self, loss: Tensor) -> bool:
        """Descend on the loss. False, with no change, if it or its gradient is not finite."""
        for part in self.parts:
            part.zero_grad()
        loss.backward()
        gradients = []
        for parameter in self.parameters:
            if parameter.grad is not None and parameter.grad.is_sparse:
                parameter.grad = parameter.grad.coalesce()
                gradients.append(parameter.grad.values())
            elif parameter.grad is not None:
                gradients.append(parameter.grad)
        norm = nn.utils.get_total_norm(gradients)
        if not (loss + norm).isfinite():
            return False
        if norm > self.clip:
            for gradient in gradients:
                gradient.mul_(self.clip / norm)
        for part in self.parts:
            part.step()
        return True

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
