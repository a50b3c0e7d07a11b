"""What a script of the workflow needs around its step: a log, plain errors and plug-ins."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from treewise.common.gpus import claim_card
from treewise.common.messages import RESULT, plain_errors, show_progress
from treewise.components.registry import include
from treewise.steps.layout import Layout


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """The log gets every message, and the terminal only results, warnings and errors."""
    # Importing torch makes millions of objects. Searching them for cycles, time and again and
    # once more on exit, would take a second of every job.
    gc.set_threshold(200_000)
    label = " ".join([snakemake.rule, *snakemake.wildcards])
    with plain_errors(f"{label}: "):
        show_progress(f"[{label}] ", Path(snakemake.log[0]), RESULT)
        for place in snakemake.params.get("components", ()):
            include(place)
        card = (
            claim_card(Layout().cache / "cards") if snakemake.resources.get("gpu_slots") else None
        )
        with card or nullcontext():
            yield
    gc.freeze()


def folder_of(flag: str) -> Path:
    """Snakemake deletes a job's outputs before it starts, and a step must be able to resume.
    So a rule's output is the empty file `finished` in the step's folder."""
    return Path(flag).parent


def receipts_of(inputs: Any) -> dict[str, Path]:
    kinds = ("parser", "vectors", "transformer")
    return {kind: Path(inputs[kind]) for kind in kinds if inputs.get(kind)}
