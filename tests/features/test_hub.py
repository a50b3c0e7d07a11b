import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from support.tiny_transformers import saved, tiny_bert, tiny_xlnet

from treewise.config.features import FeatureSettings
from treewise.config.run import Run
from treewise.corpus.records import Example, Instance, text_from_words
from treewise.features.hub import load_transformer
from treewise.features.pieces import split_text


@pytest.fixture(scope="module")
def xlnet(tmp_path_factory):
    return load_transformer(saved(tiny_xlnet, tmp_path_factory.mktemp("xlnet")), "main")


def test_control_tokens_of_a_unigram_model_stay_text(xlnet):
    tokenizer, raw = xlnet.cutter.tokenizer, "a</s> <mask>"
    ids, offsets = split_text(tokenizer, raw, xlnet.cutter.layout.unknown)
    assert "".join(map(tokenizer.id_to_token, ids)) == "▁a</s>▁<mask>"
    assert min(ids) > tokenizer.token_to_id("<eop>")
    assert [raw[start:end] for start, end in offsets[-6:]] == list("<mask>")


def test_xlnet_reads_a_padded_batch_as_it_reads_each_text(xlnet):
    settings = FeatureSettings.of(Run.of("document", "bilstm", "ce", 1, {"words": "finetuned"}))
    texts = map(text_from_words, (["a"], ["two", "words"]))
    cut = xlnet.cutter.cut([Example("", (text,), (Instance("a"),)) for text in texts], settings)
    alone, padded = (
        xlnet.encoder.eval()(pieces.ids, pieces.mask).last_hidden_state[0].detach()
        for pieces in (cut.batch(np.arange(1)), cut.batch(np.arange(2)))
    )
    np.testing.assert_allclose(padded[: len(alone)], alone, atol=1e-5)


@pytest.mark.slow
def test_a_cached_transformer_never_asks_the_hub(tmp_path):
    repository, commit = tmp_path / "models--tests--tiny", "a" * 40
    saved(tiny_bert, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    script = "import treewise.features.hub as hub; hub.load_transformer('tests/tiny', 'main')"
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        address = f"http://127.0.0.1:{silent_hub.getsockname()[1]}"
        environment = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": address, "no_proxy": "*"}
        command = [sys.executable, "-c", script]
        subprocess.run(command, env=os.environ | environment, check=True, timeout=120)
        silent_hub.setblocking(False)
        with pytest.raises(BlockingIOError):  # no connection is waiting
            silent_hub.accept()
