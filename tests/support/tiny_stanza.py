"""Trains tiny Stanza models with Stanza's own trainers: `python tiny_stanza.py FOLDER`.

They know only the synthetic sentences below, so they test the interface, not Stanza's accuracy.
"""

import contextlib
import hashlib
import itertools
import json
import os
import random
import sys
import tempfile
from pathlib import Path

NAMES, VERBS, NOUNS = ["Anna", "Omar"], ["saw", "fed", "met"], ["cat", "owl", "park", "barn"]
CONTRACTION = "ith"  # stands for "in the", as French "du" does for "de le"
MODELS = ["tokenize", "mwt", "pos", "depparse", "constituency", "ner"]


def sentence(rng):
    """Rows of word, tags, head and relation; the tree; and whether "in the" is contracted."""
    name, verb, noun, place = map(rng.choice, (NAMES, VERBS, NOUNS, NOUNS))
    rows = [(name, "PROPN", "NNP", 2, "nsubj"), (verb, "VERB", "VBD", 0, "root")]
    rows += [("the", "DET", "DT", 4, "det"), (noun, "NOUN", "NN", 2, "obj")]
    phrase = ""
    if rng.random() < 0.6:
        rows += [("in", "ADP", "IN", 7, "case"), ("the", "DET", "DT", 7, "det")]
        rows += [(place, "NOUN", "NN", 2, "obl")]
        phrase = f"(PP (IN in) (NP (DT the) (NN {place})))"
    tree = f"(S (NP (NNP {name})) (VP (VBD {verb}) (NP (DT the) (NN {noun})) {phrase}) (. .))"
    rows += [(".", "PUNCT", ".", 2, "punct")]
    return rows, f"(ROOT {tree})", bool(phrase) and rng.random() < 0.5


def write_corpus():
    rng = random.Random(0)
    conllu, trees, entities, raw, labels = "", "", [], "", ""
    for number in range(120):
        rows, tree, contracted = sentence(rng)
        tokens = [row[0] for row in rows]
        if contracted:
            tokens[4:6] = [CONTRACTION]
        conllu += f"# text = {' '.join(tokens)}\n"
        for index, (word, upos, xpos, head, relation) in enumerate(rows, 1):
            if contracted and index == 5:
                conllu += "\t".join(["5-6", CONTRACTION, *"_" * 8]) + "\n"
            feats = "Number=Sing" if upos == "NOUN" else "_"
            conllu += (
                f"{index}\t{word}\t{word}\t{upos}\t{xpos}\t{feats}\t{head}\t{relation}\t_\t_\n"
            )
        conllu += "\n"
        trees += tree + "\n"
        entities.append([{"text": w, "ner": "S-PERSON" if w in NAMES else "O"} for w, *_ in rows])
        # A character's label says what ends with it: 1 a token, 2 a sentence, 3 a contraction.
        ends = ["0" * (len(t) - 1) + {".": "2", CONTRACTION: "3"}.get(t, "1") for t in tokens]
        paragraph_ends = number % 3 == 2
        raw += " ".join(tokens) + ("\n\n" if paragraph_ends else " ")
        labels += "0".join(ends) + ("\n\n" if paragraph_ends else "0")
    files = {
        "toy.conllu": conllu,
        "toy.mrg": trees,
        "toy.json": json.dumps(entities),
        "toy.txt": raw,
        "toy.labels": labels,
        "mwt.json": json.dumps([[[CONTRACTION, ["in", "the"]], 1]]),
    }
    for name, content in files.items():
        Path(name).write_text(content)


def train(folder):
    import torch
    from stanza.models import (
        constituency_parser,
        mwt_expander,
        ner_tagger,
        parser,
        tagger,
        tokenizer,
    )
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.models.constituency import parser_training

    # Scoring trees would need Java. With scores that only rise, the last epoch is kept.
    scores = itertools.count(1)
    parser_training.EvaluateParser = lambda **_: contextlib.nullcontext()
    parser_training.run_dev_set = lambda *_, **__: (next(scores), None, None)

    pretrain = folder / "en" / "pretrain" / "toy.pt"
    vocab = PretrainedWordVocab([word.lower() for word in NAMES + VERBS + NOUNS], lower=True)
    torch.manual_seed(0)
    Pretrain(vocab=vocab, emb=torch.randn(len(vocab), 8)).save(str(pretrain))
    conllu = "--train_file toy.conllu --eval_file toy.conllu --output_file out.conllu"
    steps = (
        "--max_steps 80 --eval_interval 80 --hidden_dim 24 --dropout 0 --word_dropout 0 --no_char"
    )
    neural = f"{conllu} {steps} --num_layers 1 --deep_biaff_hidden_dim 16 --optim adam --lr 0.02"
    commands = {
        "tokenize": (
            tokenizer,
            "--txt_file toy.txt --label_file toy.labels --mwt_json_file mwt.json --use_mwt "
            "--dev_txt_file toy.txt --dev_label_file toy.labels --dev_conll_gold toy.conllu "
            "--conll_file out.conllu --steps 120 --eval_steps 120 --batch_size 8 --hidden_dim 16 "
            "--lr0 0.02 --dropout 0 --unit_dropout 0.05",
        ),
        "mwt": (mwt_expander, f"{conllu} --gold_file toy.conllu --dict_only"),
        "pos": (tagger, f"{neural} --composite_deep_biaff_hidden_dim 8 --batch_size 16"),
        "depparse": (
            parser,
            f"{neural} --deep_biaff_output_dim 16 --batch_size 100 --no_checkpoint",
        ),
        "constituency": (
            constituency_parser,
            "--train_file toy.mrg --eval_file toy.mrg --no_retag --no_multistage --no_checkpoint "
            "--hidden_size 24 --epochs 2 --epoch_size 200 --train_batch_size 10 --optim adamw "
            "--learning_rate 0.01 --num_lstm_layers 1 --delta_embedding_dim 8",
        ),
        "ner": (
            ner_tagger,
            f"--train_file toy.json --eval_file toy.json {steps} --word_emb_dim 8 --optim adam "
            "--lr 0.02 --batch_size 8",
        ),
    }
    for model, (trainer, options) in commands.items():
        arguments = [*options.split(), "--shorthand", "en_toy", "--cpu", "--save_name", "toy.pt"]
        arguments += ["--save_dir", str(folder / "en" / model)]
        if model not in ("tokenize", "mwt"):
            arguments += ["--wordvec_pretrain_file", str(pretrain)]
        trainer.main(arguments + ([] if model == "ner" else ["--lang", "en"]))


def write_index(folder):
    english = {"packages": {"default": dict.fromkeys(MODELS, "toy") | {"lemma": "identity"}}}
    for model in [*MODELS, "pretrain"]:
        entry = {"md5": hashlib.md5((folder / "en" / model / "toy.pt").read_bytes()).hexdigest()}
        if model not in ("tokenize", "mwt", "pretrain"):
            entry["dependencies"] = [{"model": "pretrain", "package": "toy"}]
        english[model] = {"toy": entry}
    (folder / "resources.json").write_text(json.dumps({"en": english, "english": {"alias": "en"}}))


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_corpus()
        train(target)
    write_index(target)
