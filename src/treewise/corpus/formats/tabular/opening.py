"""Which kind of file a path is: by its first bytes, then by its suffix, then by its content."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from treewise.corpus.decoding import open_text
from treewise.corpus.formats.tabular import excel, keyed, plain, separated
from treewise.corpus.formats.tabular.table import Job, Table
from treewise.errors import TreewiseError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def open_table(path: Path, job: Job) -> AbstractContextManager[Table]:
    if path.is_dir():
        return nullcontext(plain.folder_table(path, path.rglob("*"), job))
    suffix = path.suffix.lower()
    try:
        with path.open("rb") as stream:
            magic = stream.read(4)
    except OSError as error:
        raise TreewiseError(
            f"the file cannot be read ({error.strerror})", "Check the path."
        ) from None
    if magic == _OLD_EXCEL:
        raise TreewiseError(
            "this is an old (.xls) or password-protected Office file", "Save it as .xlsx or .csv."
        )
    if magic == b"PK\x03\x04":
        return excel.excel_table(path, job)
    if magic == b"PAR1":
        return keyed.parquet_table(path, job)
    return _text_table(path, suffix, job)


@contextmanager
def _text_table(path: Path, suffix: str, job: Job) -> Iterator[Table]:
    options = job.options
    is_table = suffix in (".csv", ".tsv", ".tab") or options.separator is not None
    may_be_plain = not (options.labelled or options.header or job.task == "pair")
    with open_text(path, options.encoding) as stream:
        if suffix in (".json", ".jsonl", ".ndjson") or (
            not is_table and keyed.looks_like_json(stream)
        ):
            yield keyed.json_table(stream, suffix, job)
        elif is_table or not may_be_plain or separated.looks_separated(stream, suffix, job):
            yield separated.separated_table(stream, suffix, job)
        else:
            yield plain.lines_table(stream)
