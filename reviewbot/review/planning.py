"""The pipeline's first half: from a request and the stored state to a plan."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from reviewbot.inputs.request import Request
from reviewbot.model.plan import Plan
from reviewbot.plan.output import write_plan
from reviewbot.plan.planner import make_plan
from reviewbot.state.earlier import StateStore, read_earlier
from reviewbot.state.folder import FolderStore, kept_work_in


def plan_change(
    request: Request,
    store: StateStore,
    *,
    last_round: StateStore | None = None,
    resume: bool = False,
    track: bool = False,
    max_briefs: int | None = None,
) -> Plan:
    """Return the plan of what earlier reviews have left to read.

    Whatever the profile, `resume` takes stored receipts and `track` prepares new ones.
    A follow-up takes receipts and findings from its `last_round`, and the rest from the store.
    """
    since = request.revisions.since is not None
    earlier = last_round or store
    return make_plan(
        request,
        history=store.history(),
        max_briefs=max_briefs,
        earlier=partial(read_earlier, earlier, resume=resume, since=since, again=request.again),
        this_month=store.months_spend,
        track=track,
    )


def with_kept_work(request: Request, out: Path, *, keep: bool) -> Request:
    """Return a request that reads the uncommitted work in a run's folder, and may add its own."""
    if request.patch:
        return request
    revisions = replace(request.revisions, kept_work=kept_work_in(out), keeps_work=keep)
    return replace(request, revisions=revisions)


def plan_locally(
    request: Request, history: Path | None, out: Path | None, previous: Path | None
) -> Plan:
    """Return the plan for a user's options, and write it to `out` if that is given."""
    store = FolderStore(previous, history)
    if previous:  # it may be a run's folder, whose next run is priced
        request = with_kept_work(request, previous, keep=False)
    plan = plan_change(request, store, resume=previous is not None)
    if out is not None:
        write_plan(plan, out)
    return plan
