"""Word states from every layer of a frozen Hugging Face encoder."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, islice, tee
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils.logging import disable_progress_bar, set_verbosity_error

from treewise.corpus.records import Span
from treewise.errors import TreewiseError, UnavailableError
from treewise.features.states import PieceStates
from treewise.precision import has_bfloat16

# A batch's shape follows from its windows' length alone, so that a text's states do not depend
# on the texts beside it, and so not on what the cache already held.
_BATCH_PIECES = {"cpu": 256, "cuda": 4096}
_LENGTH_STEP = 4
_SORTED_PIECES = 12_000  # sorted by length together, and so in memory together
_DEFAULT_WINDOW = 512  # for models with relative positions, which state no limit


@dataclass(frozen=True, slots=True)
class _Window:
    """Pieces that the model reads together. Those from `skip` on fill `target`."""

    ids: list[int]
    skip: int
    target: np.ndarray


class FrozenTransformer:
    """A model from the Hugging Face Hub or a folder. `layers` counts the embedding output too."""

    def __init__(
        self, name: str, revision: str = "main", device: str = "cpu", bfloat16: bool = False
    ) -> None:
        self._name, self._device = name, device
        self._tokenizer, self._model = _load(name, revision)
        self._model.to(device).eval().requires_grad_(False)
        if bfloat16 and has_bfloat16(torch.device(device)):
            self._model.to(torch.bfloat16)
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._prefix = ids[: special.index(0)]
        self._suffix = ids[len(ids) - special[::-1].index(0) :]
        self._room = self._positions() - len(self._prefix) - len(self._suffix)
        self.layers, self.size = self._forward([[self._tokenizer.unk_token_id or 0]], 1, 1).shape[
            2:
        ]

    def encode(self, texts: Iterable[tuple[str, Sequence[Span]]]) -> Iterator[np.ndarray]:
        """Float16 [units, layers, size] for each raw text with its units' offsets, in order."""
        texts, again = tee(texts)
        for (_, units), pieces in zip(again, self.read(raw for raw, _ in texts), strict=True):
            yield pieces.of_units(units)

    def read(self, texts: Iterable[str]) -> Iterator[PieceStates]:
        """In order."""
        group: list[PieceStates] = []
        windows: list[_Window] = []
        count = 0
        for raw in texts:
            ids, offsets = self._split(raw)
            states = np.empty((len(ids), self.layers, self.size), np.float16)
            group.append(PieceStates(offsets, states))
            windows += self._windows(ids, states)
            if (count := count + len(ids)) >= _SORTED_PIECES:
                self._fill(windows)
                yield from group
                group, windows, count = [], [], 0
        self._fill(windows)
        yield from group

    def _positions(self) -> int:
        positions = getattr(self._model.config, "max_position_embeddings", None) or -1
        # RoBERTa and its kin number their positions from after the padding index.
        padding = getattr(getattr(self._model, "embeddings", None), "padding_idx", None)
        positions -= 0 if padding is None else padding + 1
        return min(
            positions if positions > 0 else _DEFAULT_WINDOW, self._tokenizer.model_max_length
        )

    def _split(self, raw: str) -> tuple[list[int], np.ndarray]:
        """The word pieces, and their offsets."""
        encoding = self._tokenizer(
            re.sub(r"[\ud800-\udfff]", "\ufffd", raw),
            add_special_tokens=False,
            return_offsets_mapping=True,
            verbose=False,  # no warning that the text exceeds the window
        )
        ids = encoding["input_ids"] or [self._tokenizer.unk_token_id or 0]
        return ids, np.array(encoding["offset_mapping"] or [(0, len(raw))])

    def _fill(self, windows: list[_Window]) -> None:
        def padded(window: _Window) -> int:
            return min(len(window.ids) + -len(window.ids) % _LENGTH_STEP, self._room)

        for length, alike in groupby(sorted(windows, key=padded), key=padded):
            rows = max(1, _BATCH_PIECES[self._device] // length)
            while batch := list(islice(alike, rows)):
                hidden = self._forward([window.ids for window in batch], rows, length)
                for window, states in zip(batch, hidden, strict=False):
                    window.target[:] = states[window.skip : window.skip + len(window.target)]

    def _windows(self, ids: list[int], target: np.ndarray) -> Iterator[_Window]:
        """Overlapping windows: a piece has an eighth of a window of context on either side."""
        margin, done = self._room // 8, 0
        while done < len(ids):
            start = max(0, min(done - margin, len(ids) - self._room))
            end = start + self._room
            kept = len(ids) if end >= len(ids) else end - margin
            yield _Window(ids[start:end], done - start, target[done:kept])
            done = kept

    def _forward(self, windows: Sequence[list[int]], rows: int, length: int) -> np.ndarray:
        """[rows, piece, layer, size], starting after the special tokens that open a window."""
        # One column of padding more, since a batch without any would take another kernel.
        width = min(length + 1, self._room) + len(self._prefix) + len(self._suffix)
        ids = torch.full((rows, width), self._tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for row, window in zip(range(rows), cycle(windows)):
            whole = self._prefix + window + self._suffix
            ids[row, : len(whole)], mask[row, : len(whole)] = torch.tensor(whole), 1
        with torch.inference_mode():
            layers = self._model(
                input_ids=ids.to(self._device),
                attention_mask=mask.to(self._device),
                output_hidden_states=True,
            ).hidden_states
            hidden = torch.stack([layer.half() for layer in layers], dim=2)[:, len(self._prefix) :]
        if not hidden.isfinite().all():
            raise TreewiseError(
                f"the states of {self._name} do not fit in 16-bit floats", "Choose another model."
            )
        return hidden.cpu().numpy()


def _load(name: str, revision: str) -> tuple[Any, Any]:
    disable_progress_bar()  # of loading weights, which would garble the output of other jobs
    set_verbosity_error()  # it would list the weights of the pretraining heads, which none needs
    try:
        options = {"revision": revision, "trust_remote_code": False}
        model, report = AutoModel.from_pretrained(
            name, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **options
        )
        # Split, so that a "[SEP]" or "<pad>" in a user's text stays text.
        tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True, **options)
    except Exception as error:  # the Hub's client, safetensors and transformers share no base class
        raise UnavailableError(
            f"the transformer {name} cannot be loaded ({' '.join(str(error).split())[:300]})",
            "Check its name, its revision and the network, or give a folder with its "
            "config.json, tokenizer and safetensors weights.",
        ) from None
    # transformers would make up what is missing, and only warn.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise TreewiseError(f"{name} lacks weights, such as {missing[0]}", "Use a whole model.")
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise TreewiseError(
            f"{name} has no tokenizer that gives character offsets",
            "Use a model that comes with a tokenizer.json.",
        )
    return tokenizer, model.get_encoder() if model.config.is_encoder_decoder else model
