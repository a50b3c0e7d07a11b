"""The training loop, checkpoints, averaging and stored models."""
