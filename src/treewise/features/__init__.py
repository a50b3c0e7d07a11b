"""Vocabularies, vectors, cached transformer states and batches."""
