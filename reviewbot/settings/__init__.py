"""What `.github/reviewbot.yml` can say, and reading it."""

from reviewbot.settings.schema import Settings

__all__ = ["Settings"]
