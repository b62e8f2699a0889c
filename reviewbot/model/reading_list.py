"""What one brief hands over, for the audit and the meter to count against."""

from reviewbot.model.errors import UserError, nearest
from reviewbot.model.plan import Brief, Plan
from reviewbot.model.ranges import Ranges


def find_brief(plan: Plan, wanted: str) -> Brief:
    briefs = {brief.id: brief for brief in plan.briefs}
    if wanted not in briefs:
        close = ", ".join(f"`{name}`" for name in nearest(wanted, briefs, 6))
        fix = f"Name one of its briefs: {close}." if briefs else "It has nothing to review."
        raise UserError(f"the plan has no brief `{wanted}`. {fix}")
    return briefs[wanted]


def reading_list(plan: Plan, brief: str) -> dict[str, Ranges]:
    """Return the changed lines of each file, in the brief's order. An outline has none."""
    planned = {place.path: Ranges() for place in find_brief(plan, brief).contents}
    for reviewer in plan.reviewers:
        for shard in reviewer.shards:
            for excerpt in shard.reading if shard.brief == brief else ():
                planned[excerpt.path] = planned.get(excerpt.path, Ranges()) | excerpt.ranges
    return planned
