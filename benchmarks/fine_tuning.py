"""Times fine-tuning on SemEval against transformers' Trainer, by turns, on one core.

    ./run python benchmarks/fine_tuning.py [--transformer NAME] [--rounds N]

Run it in the project's folder, on an idle machine. docs/performance.md gives the figures.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import transformers
from preparing import prepared

from treewise.common.messages import plain_errors, show_progress
from treewise.config.run import Run
from treewise.corpus.records import Example
from treewise.features.store import Features
from treewise.nn.tuned import MARKERS
from treewise.training.loop import train_epoch
from treewise.training.neural import new_model
from treewise.training.optimizing import Optimizer

EXAMPLES, BATCH = 1280, 32


def our_epoch(run: Run, features: Features) -> Callable[[], Any]:
    model, _, cutter = new_model(run, features, None)
    train, optimizer = features.batcher("train", cutter), Optimizer(model, run.training)
    return lambda: train_epoch(model, optimizer, train, run, 1, run.training.lr)


def marked(example: Example) -> str:
    text, ends = example.texts[0].raw, [end for span in example.instances[0].spans for end in span]
    for end, marker in sorted(zip(ends, MARKERS, strict=True), reverse=True):
        text = f"{text[:end]} {marker} {text[end:]}"
    return text


def trainers_epoch(run: Run, features: Features, folder: str) -> Callable[[], Any]:
    name, vocabulary = run.settings["transformer"], features.vocabulary
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    rows = [
        {**tokenizer(marked(example)), "label": vocabulary.label_id(example.instances[0].label)}
        for example in features.examples("train")
    ]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=len(vocabulary.labels)
    )
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=BATCH,
        num_train_epochs=1,
        save_strategy="no",
        disable_tqdm=True,
        use_cpu=True,
    )
    collator = transformers.DataCollatorWithPadding(tokenizer)
    trainer = transformers.Trainer(model, arguments, collator, rows)
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer.train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--transformer", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    settings = {"finetune": True, "transformer": arguments.transformer, "bfloat16": False}
    settings |= {"batch_size": BATCH, "limit": {"train": EXAMPLES, "dev": 50, "test": 50}}
    show_progress()
    with plain_errors(), tempfile.TemporaryDirectory() as folder:
        job = prepared("semeval", "bilstm", settings)  # over a transformer, this only pools
        run, features = job.params["wanted"].run, Features.load(Path(job.inputs["features"]).parent)
        sides = {"treewise": our_epoch(run, features)}  # which sets torch to one thread for both
        sides["trainer"] = trainers_epoch(run, features, folder)
        rates = dict.fromkeys(sides, 0.0)
        for _ in range(arguments.rounds):
            for name, epoch in sides.items():
                started = time.perf_counter()
                epoch()
                rates[name] = max(rates[name], EXAMPLES / (time.perf_counter() - started))
    print(json.dumps({"examples_per_s": rates, "ratio": rates["treewise"] / rates["trainer"]}))


if __name__ == "__main__":
    main()
