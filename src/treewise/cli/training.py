"""What `treewise train` prints at its end."""

import shlex

from treewise.cli.options import Reading
from treewise.serving.predictor import Predictor
from treewise.training.record import RunRecord


def report(model: Predictor, reading: Reading) -> None:
    record = RunRecord.load(model.folder)
    epochs = f" for {len(record.curve)} epochs" * bool(record.curve)
    print(f"\nTrained {record.name}{epochs}. The model is in {model.folder}.")
    print("Its scores, in percent:")
    for split in filter(model.scores.__contains__, ("dev", "test")):
        scores = ", ".join(f"{name} {value:.1f}" for name, value in model.scores[split].items())
        print(
            f"  {split:6}{scores}" + "  (it was tuned on these, so they flatter)" * (split == "dev")
        )
    out, columns = shlex.quote(str(model.folder)), ""
    for key in ("text_column", "text_b_column", "id_column"):
        if column := getattr(reading, key):
            columns += f" --{key.replace('_', '-')} {shlex.quote(column)}"
    print("\nNext:")
    print(f"  treewise predict {out} FILE{columns}")
    print(f"  treewise explain {out} FILE{columns} --out page.html")
    print("  treewise ask, with these flags and a new --out, to see whether syntax helps")
