"""What `treewise train` prints at its end."""

import shlex

from treewise.config.data import HELD_OUT
from treewise.config.run import KERNEL
from treewise.serving.predictor import Predictor
from treewise.training.record import RunRecord


def report(model: Predictor) -> None:
    record = RunRecord.load(model.folder)
    epochs = f" for {len(record.curve)} epochs" if record.curve else ""
    print(f"\nTrained {record.name}{epochs}. The model is in {model.folder}.")
    print("Its scores, in percent:")
    splits = (HELD_OUT if record.name == KERNEL else "dev"), "test"
    for split in filter(model.scores.__contains__, splits):
        scores = ", ".join(f"{name} {value:.1f}" for name, value in model.scores[split].items())
        if split == "dev":
            scores += "  (it was tuned on these, so they flatter)"
        print(f"  {split:5} {scores}")
    out = shlex.quote(str(model.folder))  # the model remembers its columns
    print("\nNext:")
    print(f"  treewise predict {out} FILE")
    print(f"  treewise explain {out} FILE --out page.html")
    print("  treewise ask, with these flags and a new --out, to see whether syntax helps")
