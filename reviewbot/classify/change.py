"""The verdict on each file of a change."""

from dataclasses import replace

from reviewbot.classify.verdict import Verdict, judge
from reviewbot.model.change import Change, FileDiff
from reviewbot.settings import Settings


def judge_files(change: Change, settings: Settings) -> dict[str, Verdict]:
    whole = {file.path: file for file in change.whole or ()}
    paths = [p for f in (*change.files, *whole.values()) for p in (f.path, f.old_path) if p]
    attributes = change.trees.terms.attributes(paths) if change.trees and paths else {}

    def verdict(file: FileDiff) -> Verdict:
        own = judge(file, settings, attributes)
        if file.path not in whole or own.kind in ("secret", "unchanged"):
            return own
        # An earlier push is no more the base branch than this one is: it cannot excuse a file.
        origin = whole[file.path]
        earlier = {
            key: getattr(origin, key) for key in ("status", "old_path", "old_mode", "old_text")
        }
        return judge(replace(file, **earlier), settings, attributes)

    return {file.path: verdict(file) for file in change.files}
