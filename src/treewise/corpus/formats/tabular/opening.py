"""Which kind of file a path is: by its first bytes, then by its suffix, then by its content."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.archives import content_suffix, open_file
from treewise.corpus.decoding import open_text
from treewise.corpus.formats.lines import located
from treewise.corpus.formats.tabular import folders, keyed, plain, separated
from treewise.corpus.formats.tabular.json_rows import looks_like_json
from treewise.corpus.formats.tabular.table import GOLD, PREDICTIONS, Context, TableFile

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ZLIB = b"x\x9c"
_OF_ANY_LINES = {"encoding", "skip_bad_rows", "exact_labels", "labelled", "class_names"}


@contextmanager
def open_table(path: Path, context: Context, texts: Sequence[Path] = ()) -> Iterator[TableFile]:
    """Errors in the block that have no place get this one. `texts` may narrow a folder down."""
    if path.is_dir():
        with located(path):
            yield folders.folder_table(path, texts or path.rglob("*"), context)
        return
    with located(path), open_file(path) as stream:
        magic, suffix = stream.read(4), content_suffix(path)
        stream.seek(0)
        if magic in _WORKBOOKS:
            from treewise.corpus.formats.tabular.excel import excel_table

            yield excel_table(stream, context)
        elif magic == b"PAR1":
            from treewise.corpus.formats.tabular.parquet import parquet_table

            yield parquet_table(stream, context)
        elif suffix == ".spacy" or magic.startswith(_ZLIB):
            yield keyed.docbin_table(stream, context)
        else:
            with open_text(path, context.options.encoding) as text:
                yield _text_table(text, suffix, context)


def _text_table(stream: TextIO, suffix: str, context: Context) -> TableFile:
    options = context.options
    is_table = suffix in (".csv", ".tsv", ".tab") or options.separator is not None
    may_be_plain = not (options.labelled or options.header or context.task == "pair")
    if suffix in (".json", ".jsonl", ".ndjson") or (not is_table and looks_like_json(stream)):
        return keyed.json_table(stream, suffix, context)
    if not is_table and plain.is_fasttext(stream):
        return plain.lines_table(stream, plain.FASTTEXT)
    if not is_table and context.task == "entity" and plain.has_placeholders(stream):
        return plain.placeholder_table(stream)
    if options.label_first:
        return plain.lines_table(stream, plain.LABEL_FIRST)
    if is_table or not may_be_plain or separated.looks_separated(stream, suffix, context):
        return _separated_or_label_first(stream, context)
    return plain.lines_table(stream, plain.PLAIN)


def _separated_or_label_first(stream: TextIO, context: Context) -> TableFile:
    try:
        return separated.separated_table(stream, context)
    except TreewiseError:
        options = context.options
        is_open = options.labelled and options.model_fields_set <= _OF_ANY_LINES
        if context.task != "entity" and plain.has_placeholders(stream):
            cause = "this is aspect sentiment, with $T$ for each aspect"
            raise TreewiseError(cause, "Pass --task entity.") from None
        has_one_text = context.task not in ("pair", GOLD, PREDICTIONS)
        if not (is_open and has_one_text and plain.has_labels_first(stream)):
            raise
    context.note("each line is read as a label, a space and the text")
    return plain.lines_table(stream, plain.LABEL_FIRST)
