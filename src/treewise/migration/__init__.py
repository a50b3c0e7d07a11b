"""Brings a project or a study of an earlier release to today's layout."""
