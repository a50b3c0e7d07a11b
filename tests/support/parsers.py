"""Settings of parsers that work on this machine. `require` is the fixture of that name."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

from treewise import parsing
from treewise.common.errors import UnavailableError
from treewise.common.files import cache_folder, file_sha256
from treewise.config import data
from treewise.corpus.records import ROOT, check_heads
from treewise.parsing.installing import install_once

if shutil.which("micromamba"):
    os.environ.setdefault("TREEWISE_SPACY_INSTALLER", "conda")

AWKWARD = (
    " Anna\u00a0saw 😀  the\u3000𠀀 (owl) \x00 x\u200by.\r\n\r\n"
    "Omar 👨\u200d👩\u200d👧 left. \ud800"
)


def spacy_settings(require, language="en"):
    model = "en_core_web_sm" if language == "en" else ""  # which loads sooner than the default
    return _installed(require, data.Parser(kind="spacy", model=model), language)


def corenlp_settings(require, language="en", entities=False):
    """The real CoreNLP with its real models. Without entities it starts sooner."""
    options = {} if entities else {"annotators": "tokenize,pos,depparse"}
    settings = data.Parser(kind="corenlp", constituents=True, options=options)
    return _installed(require, settings, language)


def stanza_settings():
    """The real Stanza with tiny English models, which are trained once and then cached."""
    script = Path(__file__).with_name("tiny_stanza.py")
    folder = install_once(
        cache_folder() / "tests" / f"stanza-{version('stanza')}-{file_sha256(script)[:8]}",
        lambda folder: subprocess.run([sys.executable, script, folder], check=True),
    )
    return data.Parser(kind="stanza", model=str(folder), constituents=True)


def _installed(require, settings, language):
    try:
        parsing.install(settings, language)
    except UnavailableError as error:
        require(False, str(error))
    return settings


def parse_one(parser, text, one_sentence=False):
    """Parse a text that must succeed, checking what every parser promises."""
    (parsed,) = parser.parse([text], one_sentence)
    assert parsed.problem == ""
    found, count = parsed.text, len(parsed.text.tokens)
    assert found.raw == text.raw
    if text.tokens is None:
        assert all(word and word == word.strip() for word in found.words)
        assert "".join("".join(found.words).split()) == "".join(text.raw.split())
    else:
        assert found.tokens == text.tokens
    assert len(found.pos) == len(found.heads) == len(found.deprels) == count
    check_heads(found.heads)
    assert found.sentence_starts[0] == 0
    for first, end in pairwise([*found.sentence_starts, count]):
        assert found.heads[first:end].count(ROOT) == 1
    if parser.constituents:
        inner = set(found.tree.parents)
        leaves = [span for node, span in enumerate(found.tree.spans) if node not in inner]
        assert leaves == [(word, word + 1) for word in range(count)]
    return found


@contextmanager
def serving(folder):
    """The address of a loopback server for the files in a folder."""
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
