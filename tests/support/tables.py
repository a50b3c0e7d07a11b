"""Reading a user's file in tests."""

import openpyxl

from treewise.corpus.formats import reader
from treewise.corpus.formats.request import Request


def stream_table(*paths, task="document", note=lambda _: None, **options):
    return reader("table")(Request(paths[0].parent, list(paths), "train", task, options, note))


def read_table(*paths, **options):
    return list(stream_table(*paths, **options))


def pairs(examples):
    return [(example.texts[0].raw, example.instances[0].label) for example in examples]


def written(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
