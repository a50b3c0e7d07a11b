"""The upgrade of a project or a study, in stages that can each be stopped and begun again.

It moves what is old aside, writes today's files, and links the old runs into their new places.
"""

import logging
import os
import shutil
from contextlib import chdir, suppress
from itertools import chain, count
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.common.files import exclusive, write_text
from treewise.config.loading import PARAMS, load_params
from treewise.migration.params import converted_params, has_former_keys
from treewise.migration.runs import adopt_results
from treewise.steps.layout import Layout
from treewise.steps.project_files import project_files, write_files
from treewise.steps.suite import Suite

_BACKUP = "before-upgrade"
_UNDER_WAY = Path(".treewise-upgrade")  # it becomes the backup
_CONVERTED = _UNDER_WAY / "converted.yaml"
# `workflow` is last, as it shows that the others are old.
_RULES = ("dvc.yaml", "dvc.lock", "profiles", "Snakefile", "workflow")
_HASH = "-" + "[0-9a-f]" * 12
_RUNS = f"runs/*/*-seed*{_HASH}"
_REPORT = ("tables", "figures", "index.html", "plan")
_DATA = [f"data/{step}/*{_HASH}*" for step in ("examples", "parsed", "parsers", "sources")]
_REMADE = [f"data/{step}/*{_HASH}*" for step in ("features", "states")]
log = logging.getLogger(__name__)


def is_old(folder: Path) -> bool:
    """Whether an earlier release left anything here that `upgrade` has yet to convert."""
    has_runs = any(Layout(folder).results.glob(_RUNS))
    return (
        has_runs
        or _has_old_rules(folder)
        or _has_old_params(folder)
        or (folder / _UNDER_WAY).exists()
    )


def is_study(folder: Path) -> bool:
    return any((folder / f".treewise-{command}").exists() for command in ("ask", "compare"))


def upgrade(folder: Path) -> None:
    if not is_old(folder):
        return
    lock = exclusive(Layout(folder).cache.absolute() / "workflow.lock", "upgrade or workflow")
    try:
        with chdir(folder):  # settings name files and modules from there
            _upgrade(Path())
    finally:
        lock.release()


def _upgrade(folder: Path) -> None:
    layout = Layout(folder)
    _replace_files(folder)
    backup = _backup_name(layout)
    kept = layout.superseded(layout.results / backup)
    if any(layout.results.glob(_RUNS)):
        _move(layout.results, kept, *_REPORT, *_DATA, *_REMADE, _RUNS)
    datasets = {path.name for path in kept.glob("runs/*")}
    adopted = adopt_results(kept, _suites(folder, datasets))
    others = len(list(kept.glob(_RUNS))) - len(adopted)
    _UNDER_WAY.rename(backup)
    # The upgrade is whole. What follows only deletes copies, and files that nothing reads.
    for copy in (*adopted, kept / "data/features", kept / "data/states"):
        shutil.rmtree(copy, ignore_errors=True)
    log.info("Upgraded, with %d finished run(s). The former files are in %s.", len(adopted), backup)
    if others:
        log.warning("%d run(s) are unfinished or in no suite. They are in %s/runs.", others, kept)


def _backup_name(layout: Layout) -> str:
    """Old results can come back, as from `dvc checkout`, so a folder may have several backups."""
    if not (note := _UNDER_WAY / ".name").exists():
        places = layout.project, layout.superseded(layout.results)
        names = chain([_BACKUP], (f"{_BACKUP}-{number}" for number in count(2)))
        write_text(note, next(n for n in names if not any((at / n).exists() for at in places)))
    return note.read_text()


def _replace_files(folder: Path) -> None:
    if _has_old_params(folder):
        is_first = _has_old_rules(folder) and not (folder / "workflow/rules/fetch.smk").exists()
        text = converted_params(folder / PARAMS, 1 if is_first else 2, is_study(folder))
        write_text(_CONVERTED, text)
        _move(folder, _UNDER_WAY, PARAMS)
    if _has_old_rules(folder):
        _move(folder, _UNDER_WAY, *_RULES)
    if _CONVERTED.exists():
        _CONVERTED.rename(folder / PARAMS)
    if (_UNDER_WAY / "workflow").exists() and not is_study(folder):
        write_files(project_files(["Snakefile", "workflow", "dvc.yaml"]), folder)
    write_text(_UNDER_WAY / ".gitignore", "*\n")  # or DVC would find the former stages


def _has_old_rules(folder: Path) -> bool:
    rules = folder.glob("workflow/rules/*.smk")
    return any(b"treewise.pipeline" in path.read_bytes() for path in rules)


def _has_old_params(folder: Path) -> bool:
    if not (folder / PARAMS).exists():
        return False
    return _has_old_rules(folder) or (not is_study(folder) and has_former_keys(folder / PARAMS))


def _move(source: Path, target: Path, *patterns: str) -> None:
    for pattern in patterns:
        for path in sorted(source.glob(pattern)):
            os.renames(path, target / path.relative_to(source))


def _suites(folder: Path, datasets: set[str]) -> list[Suite]:
    """Each suite's experiments on these datasets. The selected suite is last."""
    params, suites = load_params(folder), []
    for name in sorted(params.suites, key=lambda name: name == params.suite):
        experiments = params.suites[name].items()
        if only := [key for key, one in experiments if (one.dataset or key) in datasets]:
            with suppress(TreewiseError):  # a suite with a mistake has no runs
                suites.append(
                    Suite(params.model_copy(update={"suite": name, "only": only}), folder)
                )
    return suites
