"""The published results: the runs of a suite that anyone has finished, and their tables."""
