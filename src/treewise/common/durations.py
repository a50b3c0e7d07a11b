"""Rough speeds of one core at the default sizes, to tell a user how long a test will take."""

WORDS_TRAINED_A_SECOND = {
    "none": 25_000,
    "dependencies": 18_000,
    "induced": 9_000,
    "constituents": 5_000,
}
WORDS_TUNED_A_SECOND = 800  # of MiniLM
WORDS_TESTED_A_SECOND = 4_000  # by the quick test
WORDS_ENCODED_A_SECOND = 2_500  # by a frozen MiniLM


def duration(seconds: float) -> str:
    if (minutes := seconds / 60) < 1.5:
        return "a minute"
    return f"{minutes:.0f} minutes" if minutes < 100 else f"{minutes / 60:.0f} hours"
