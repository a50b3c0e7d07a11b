"""Brings a project or a study of an earlier release to today's layout."""

from treewise.migration.folders import is_old, is_study, upgrade
from treewise.migration.studies import continued

__all__ = ["continued", "is_old", "is_study", "upgrade"]
