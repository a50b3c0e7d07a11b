"""Run a reader on a few lines, and show what it read as words."""

from treewise.corpus.formats import reader
from treewise.corpus.formats.request import Request
from treewise.corpus.userfiles import opened


def read_files(folder, format_name, task, files, **options):
    """Write `files` (name -> text) and read the first. Returns the examples and the notes."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    notes = []
    request = Request(folder, [folder / next(iter(files))], "train", task, options, notes.append)
    return list(reader(format_name)(request)), notes


def shown(example):
    """Each instance as its label, then the text of its spans."""
    raw = example.texts[0].raw
    return [(each.label, *(raw[a:b] for a, b in each.spans)) for each in example.instances]


def read_own(path, task="document", labelled=True, **options):
    """As the commands read a user's file. Returns the examples and the notes."""
    notes = []
    with opened(path, options) as source:
        return list(source.examples(task, labelled, notes.append)), notes
