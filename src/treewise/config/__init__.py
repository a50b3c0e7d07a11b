"""Validated settings, and the identity of each artifact."""
