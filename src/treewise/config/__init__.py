"""Validated settings, their defaults, and the runs that they ask for."""
