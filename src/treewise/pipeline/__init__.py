"""The workflow's jobs: planning them from the settings, and carrying each out."""
