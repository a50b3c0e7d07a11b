"""TACRED's JSON, with the tags and dependencies that come with it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from treewise.corpus.brackets import unescape
from treewise.corpus.decoding import open_text
from treewise.corpus.formats.lines import located
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.records import Example, Instance, check_heads, text_from_words
from treewise.errors import TreewiseError

_BETWEEN_RECORDS = re.compile(r"[\s,]*")


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_min_length=1)

    id: str
    relation: str | None = None
    token: list[str]
    subj_start: int
    subj_end: int  # inclusive
    obj_start: int
    obj_end: int
    subj_type: str
    obj_type: str
    stanford_pos: tuple[str, ...] | None = None
    stanford_ner: tuple[str, ...] | None = None
    stanford_head: tuple[int, ...] | None = None  # from 1; 0 for the root
    stanford_deprel: tuple[str, ...] | None = None


def read(request: Request) -> Iterator[Example]:
    options = request.accept(Options, "relation")
    for path in request.files:
        for position, (line, fields) in enumerate(_records(path, options.encoding), 1):
            with located(path, line):
                try:
                    example = _example(fields, request.labelled)
                except TreewiseError as error:
                    # The distributed files are one line long.
                    cause = f"in record {position}, {error.cause}"
                    raise TreewiseError(cause, error.remedy) from None
            yield example


def _records(path: Path, encoding: str | None) -> Iterator[tuple[int, Any]]:
    """Each record of an array or of JSON Lines, with its line, one in memory at a time."""
    with open_text(path, encoding) as stream:
        content = stream.read().rstrip()
    position, end = 0, len(content)
    if opening := re.match(r"\s*\[", content):
        if not content.endswith("]"):
            raise TreewiseError("the array is not closed", "Get the whole file.", file=path)
        position, end = opening.end(), end - 1
    decoder, line, counted = json.JSONDecoder(), 1, 0
    while (gap := _BETWEEN_RECORDS.match(content, position)) and gap.end() < end:
        line += content.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            fields, position = decoder.raw_decode(content, gap.end())
        except json.JSONDecodeError as error:
            raise TreewiseError(
                f"the JSON is broken at column {error.colno} ({error.msg})",
                "Correct it, or get the file again.",
                file=path,
                line=error.lineno,
            ) from None
        if position > end:
            raise TreewiseError("the array is not closed", "Get the whole file.", file=path)
        yield line, fields


def _example(fields: Any, labelled: bool) -> Example:
    try:
        record = _Record.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])) or "the content"
        raise TreewiseError(f"{field} is wrong: {problem['msg']}", "Correct it.") from None
    if labelled and record.relation is None:
        raise TreewiseError("relation is missing", "Add it.")
    for name, column in record:
        if name.startswith("stanford") and column is not None and len(column) != len(record.token):
            raise TreewiseError(
                f"{name} has {len(column)} entries for {len(record.token)} tokens", "Correct it."
            )
    heads = None
    if record.stanford_head:
        heads = tuple(head - 1 for head in record.stanford_head)
        check_heads(heads)
    text = replace(
        text_from_words([unescape(word) for word in record.token]),
        sentence_starts=(0,),
        pos=record.stanford_pos,
        ner=record.stanford_ner,
        heads=heads,
        deprels=record.stanford_deprel,
    )
    spans = (
        text.characters(record.subj_start, record.subj_end + 1),
        text.characters(record.obj_start, record.obj_end + 1),
    )
    instance = Instance(record.relation, spans, (record.subj_type, record.obj_type))
    return Example(record.id, (text,), (instance,))
