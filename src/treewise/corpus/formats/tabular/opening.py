"""Which kind of file a path is: by its first bytes, then by its suffix, then by its content."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.decoding import content_suffix, open_file, open_text
from treewise.corpus.formats.json_values import looks_like_json
from treewise.corpus.formats.tabular import excel, keyed, parquet, plain, separated
from treewise.corpus.formats.tabular.table import Context, TableFile

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ZLIB = b"x\x9c"
_OF_ANY_LINES = {"encoding", "skip_bad_rows", "exact_labels", "labelled", "class_names"}


def open_table(path: Path, context: Context) -> AbstractContextManager[TableFile]:
    if path.is_dir():
        return nullcontext(plain.folder_table(path, path.rglob("*"), context))
    suffix = content_suffix(path)
    with open_file(path, "rb") as stream:
        magic = stream.read(4)
    if magic == _OLD_EXCEL:
        raise TreewiseError(
            "this is an old (.xls) or password-protected Office file", "Save it as .xlsx or .csv."
        )
    if magic == b"PK\x03\x04":
        return excel.excel_table(path, context)
    if magic == b"PAR1":
        return parquet.parquet_table(path, context)
    if suffix == ".spacy" or magic.startswith(_ZLIB):
        return nullcontext(keyed.docbin_table(path, context))
    return _text_table(path, suffix, context)


@contextmanager
def _text_table(path: Path, suffix: str, context: Context) -> Iterator[TableFile]:
    options = context.options
    is_table = suffix in (".csv", ".tsv", ".tab") or options.separator is not None
    may_be_plain = not (options.labelled or options.header or context.task == "pair")
    with open_text(path, options.encoding) as stream:
        if suffix in (".json", ".jsonl", ".ndjson") or (not is_table and looks_like_json(stream)):
            yield keyed.json_table(stream, suffix, context)
        elif not is_table and plain.is_fasttext(stream):
            yield plain.fasttext_table(stream)
        elif options.label_first:
            yield plain.label_first_table(stream)
        elif is_table or not may_be_plain or separated.looks_separated(stream, suffix, context):
            yield _separated_or_label_first(stream, suffix, context)
        else:
            yield plain.lines_table(stream)


def _separated_or_label_first(stream: TextIO, suffix: str, context: Context) -> TableFile:
    try:
        return separated.separated_table(stream, suffix, context)
    except TreewiseError:
        options = context.options
        is_open = options.labelled and options.model_fields_set <= _OF_ANY_LINES
        if not (is_open and context.task != "pair" and plain.has_labels_first(stream)):
            raise
    context.note("each line is read as a label, a space and the text")
    return plain.label_first_table(stream)
