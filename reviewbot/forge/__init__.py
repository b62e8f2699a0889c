"""GitHub's API, and the part of it that Gitea shares."""
