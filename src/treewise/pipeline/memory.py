"""How much memory there is for jobs, and roughly how much each needs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from treewise.common.pretrained import local_copy
from treewise.config.data import Transformer
from treewise.pipeline.jobs import Job

_MB = 2**20
_UNPACKED_FACTOR = 100  # Python objects, over their gzipped JSON
_SMALL_TRANSFORMER_MB = 200


def machine_memory_mb(root: Path = Path("/")) -> int:
    """The machine's, unless a container or a SLURM job allows this process less."""
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(physical, *_cgroup_limits(root), _slurm_limit() or physical) // _MB


def _cgroup_limits(root: Path) -> Iterator[int]:
    """Every group above ours binds too. A container may see its own group as the top one."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers:  # version 2
            mount, name = "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            mount, name = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        own = PurePosixPath(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such group here, or the word `max`
                yield int((root / mount / folder / name).read_text())


def _slurm_limit() -> int:
    """0 for none. Not every cluster enforces it by a cgroup; some kill the job that exceeds it."""
    node, cpu, cpus = (
        int(value) if (value := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    return (node or cpu * cpus) * _MB


def job_memory_mb(job: Job, base: int, attempt: int) -> int:
    """The libraries' `base`, plus a multiple of the packed corpus's size."""
    if job.rule == "parse" and job.params["settings"].kind == "corenlp":
        base = 7000 if job.params["language"] == "zh" else 4000
    elif job.finetunes:
        base = _finetuning_mb(job.params["transformer"])
    folders = {Path(path).parent for path in job.needs}
    packed = sum(file.stat().st_size for f in folders for file in f.glob("*.jsonl.gz"))
    return (base + _UNPACKED_FACTOR * packed // _MB) * attempt


def _finetuning_mb(transformer: Transformer) -> int:
    """Gradients, the optimiser's state and checkpoints are each as large as the weights."""
    folder = local_copy(transformer.name, transformer.revision)
    files = folder.glob("model*.safetensors") if folder else ()
    weights = sum(file.stat().st_size for file in files) // _MB
    return 3000 if weights < _SMALL_TRANSFORMER_MB else 2500 + 8 * weights
