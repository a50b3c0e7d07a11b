"""Synthetic files with trees, in which a word, two neighbours or the tree gives the label."""

import random

FILLERS = [f"w{number}" for number in range(60)]


def corpus(path, decides, size=600):
    """Each text has `not`, `good` and `bad`, on a random tree in which `not` is a leaf."""
    rng, blocks = random.Random(decides), []
    for number in range(size):
        label, other = ("good", "bad") if number % 2 else ("bad", "good")
        pieces = [[word] for word in rng.sample(FILLERS, 6)] + [[other]]
        if decides == "neighbours":
            pieces += [["not", label]]
        else:
            pieces += [["not"], [label]] + [[f"very-{label}"]] * (decides == "word")
        words = [word for piece in rng.sample(pieces, len(pieces)) for word in piece]
        order = rng.sample([n for n, word in enumerate(words) if word != "not"], len(words) - 1)
        heads = {word: rng.choice(order[:at]) if at else -1 for at, word in enumerate(order)}
        heads[words.index("not")] = rng.choice(order) if decides == "word" else words.index(label)
        rows = (
            f"{n + 1}\t{w}\t_\tX\t_\t_\t{heads[n] + 1}\tdep\t_\t_\n" for n, w in enumerate(words)
        )
        blocks.append(f"# label = {label}\n{''.join(rows)}")
    path.write_text("\n".join(blocks))
    return path
