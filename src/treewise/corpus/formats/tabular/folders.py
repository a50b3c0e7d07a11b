"""A folder, which holds either the shards of one table or a file for each text."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.corpus.archives import content_suffix, is_hidden
from treewise.corpus.decoding import open_text
from treewise.corpus.formats.tabular.table import Context, Layout, Row, TableFile
from treewise.corpus.formats.tabular.values import MAX_CHARACTERS

_SPLITS = {"train", "training", "dev", "val", "valid", "validation", "test", "testing", "eval"}
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".spacy")


def visible(folder: Path, paths: Iterable[Path]) -> list[Path]:
    """The files, in order, without those that operating systems leave behind."""
    return [p for p in sorted(paths) if p.is_file() and not is_hidden(p.relative_to(folder))]


def shards(folder: Path) -> list[Path]:
    """The tables that make up a folder. A file or a folder of texts is its own only shard."""
    files = visible(folder, folder.rglob("*"))
    tables = [file for file in files if content_suffix(file) in _TABLES]
    others = {*files} - {*tables}
    texts = [file for file in others if file.parent != folder or file.suffix.lower() == ".txt"]
    if len(tables) <= sum(not re.match("(?i)readme|licen|_", file.name) for file in texts):
        return [folder]
    # JSON beside Parquet describes it.
    tables = [file for file in tables if file.suffix.lower() == ".parquet"] or tables
    remedy = f"Give one of them, such as {shlex.quote(str(tables[-1]))}."
    if len({file.parent for file in tables}) > 1:
        raise TreewiseError("its folders hold tables, and are no classes", remedy, file=folder)
    # Shards are named alike but for their numbers and checksums.
    names = {re.sub(r"[0-9a-f-]{8,}|\d+", "", file.name.lower()) for file in tables}
    if len(names) > 1:
        listed = ", ".join(file.name for file in tables[:5])
        cause = f"its tables ({listed}) are not numbered shards of one"
        raise TreewiseError(cause, f"{remedy} Or give each split a folder.", file=folder)
    return tables


def folder_table(folder: Path, paths: Iterable[Path], context: Context) -> TableFile:
    if context.task == "pair":
        raise TreewiseError("a folder cannot give pairs of texts", "Use a table with two columns.")
    if context.options.group_column and context.options.labelled:
        raise TreewiseError("a folder has no columns", "Leave out --group-column, or use a table.")
    files = visible(folder, paths)
    if context.options.labelled:
        loose = [path.name for path in files if path.parent == folder]
        files = [path for path in files if path.parent != folder]
        _check_classes(folder, files, context)
        if loose:
            context.note(f"left out, being in no class's folder: {', '.join(loose)}")
    layout = Layout("folder per class", context.options.encoding)
    return TableFile(layout, _file_rows(folder, files, context))


def _check_classes(folder: Path, files: list[Path], context: Context) -> None:
    if not files:
        raise TreewiseError(
            "the folder has no subfolder with files",
            "Give a table, or a folder with a subfolder of text files for each class.",
        )
    classes = sorted({path.relative_to(folder).parts[0] for path in files})
    if {name.lower() for name in classes} <= _SPLITS and not context.options.exact_labels:
        train = next((name for name in classes if name.lower().startswith("train")), classes[0])
        raise TreewiseError(
            f"its folders ({', '.join(classes)}) are splits, not classes",
            f"Give each apart, as in --train {shlex.quote(str(folder / train))}.",
        )


def _file_rows(folder: Path, files: list[Path], context: Context) -> Iterator[Row]:
    for path in files:
        name = path.relative_to(folder)
        try:
            with open_text(path, context.options.encoding) as stream:
                text = stream.read(MAX_CHARACTERS + 1)
        except TreewiseError as error:
            yield Row(error, error.line, file=path)
        else:
            yield Row({"id": name.as_posix(), "text": text, "label": name.parts[0]}, file=path)
