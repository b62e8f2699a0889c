"""One brief's direct review: the brief, a few batches of look-ups, and the report."""

import asyncio
import math
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from reviewbot.agents.closing import reports_in
from reviewbot.agents.report import combined
from reviewbot.budget.ceiling import SHORTEST_REPLY, TOOL_TOKENS, Allowance, Tariff
from reviewbot.inputs.request import counter_for
from reviewbot.masking.environment import mask_reply
from reviewbot.model.direct import Call, Closing, Opening, Reply
from reviewbot.model.plan import Brief, Plan
from reviewbot.reviewers.direct.client import Chat, Connection, ProviderError
from reviewbot.reviewers.direct.record import RecordFile
from reviewbot.reviewers.direct.tools import TOOLS, answer_call
from reviewbot.reviewers.meter.files import CommitFiles
from reviewbot.reviewers.meter.look_ups import LookUps
from reviewbot.reviewers.schedule import RunFailed, Schedule
from reviewbot.util.figures import dollars
from reviewbot.util.text import plural

MOST_RETRIES, MOST_WAIT_SECONDS = 6, 180  # for one brief

_RETRIES_IF_UNREACHABLE = 1
_OWN_PART = "\n## Your "  # task, or part; what comes before it is the same in every brief
_SMALLEST_WINDOW = 1000  # a count below this is a server's quirk, and not what it could hold
_MESSAGE_TOKENS = 30  # what a provider wraps round a message
_REPORT_NOW = "No look-ups are available now. Write your report from what you have."
_ASK_AGAIN = "Your reply {}. Reply with the report alone, in its fenced block, and keep it short."


class Conversation:
    def __init__(
        self,
        plan: Plan,
        brief: Brief,
        connection: Connection,
        files: CommitFiles,
        out: Path,
        schedule: Schedule,
    ) -> None:
        self.brief, self.logs = brief, f"{brief.id}.jsonl"
        self._plan, self._files, self._schedule = plan, files, schedule
        self._counter = counter_for(plan.settings)
        self._record = RecordFile(out / "records" / self.logs)
        self._rounds_left = brief.look_up_rounds
        self._chat = Chat(connection, TOOLS if self._rounds_left else (), schedule.timeout)
        self._tariff = Tariff(connection.name, plan.settings)
        ceiling = math.inf if brief.max_usd is None else brief.max_usd
        self._allowance = Allowance(self._tariff, brief.window, ceiling)
        self._may_look_up = True  # as the brief says, until the model is told otherwise
        self._replies: list[Reply] = []
        self._waits: list[float] = []
        self._started: float | None = None

    async def run(self) -> None:
        self._open()
        look_ups = LookUps(self._plan, self.brief, self._files, self._record)
        has_asked_again = False
        while True:
            reply = await self._ask()
            if reply.calls and reply.ending == "whole" and self._may_look_up:
                self._keep(reply)
                self._look_up(look_ups, reply.calls)
                continue
            fault = _fault_of(reply)
            if fault is None:
                return
            if has_asked_again:
                raise RunFailed(f"was asked twice, and its reply {fault}")
            has_asked_again = True
            self._ask_again(reply, fault)

    def records(self, failure: str | None) -> Sequence[Path]:
        if self._started is None:
            return []
        seconds = round(time.monotonic() - self._started, 3)
        closing = Closing(seconds=seconds, stop_reason="sufficiency")
        if failure:
            closing = replace(closing, stop_reason=None, failure=failure)
        self._record.append(closing)
        return [self._record.path]

    def _open(self) -> None:
        brief, self._started = self.brief, time.monotonic()
        self._record.append(
            Opening(
                brief=brief.id, sha256=brief.sha256, model=self._tariff.model, prompt=brief.text
            )
        )
        shared = ""
        if len(self._plan.briefs) > 1:
            shared = brief.text[: brief.text.find(_OWN_PART) + 1]
        self._chat.add_brief(shared, brief.text.removeprefix(shared))
        self._allowance.add_text(brief.tokens)
        if self._chat.tools:
            self._allowance.context += TOOL_TOKENS

    async def _ask(self) -> Reply:
        """Return the model's next reply, waiting out the faults that pass."""
        while True:
            reply_tokens = self._reply_tokens()
            try:
                reply = await self._chat.ask(reply_tokens, self._may_look_up)
            except ProviderError as error:
                if error.may_be_billed:
                    self._allowance.pay_the_most(reply_tokens)
                await self._recover(error)
            else:
                self._account_for(reply, reply_tokens)
                return reply

    def _reply_tokens(self) -> int:
        """Return how long the next reply may be. Look-ups end before the report is put at risk."""
        if self._may_look_up:
            if self._rounds_left and (tokens := self._allowance.reply_with_look_ups()):
                return tokens
            self._may_look_up = False
            self._tell(_REPORT_NOW)
        tokens = self._allowance.last_reply()
        if tokens >= SHORTEST_REPLY:
            return tokens
        if self._allowance.context + SHORTEST_REPLY > self.brief.window:
            raise RunFailed(f"has no room for a report in a window of {self.brief.window:,} tokens")
        ceiling = dollars(self.brief.max_usd or 0)
        cause = f"has no money left for a report under its ceiling of {ceiling}"
        if self._waits or self._replies:
            raise RunFailed(cause)
        raise RunFailed(f"{cause}. Raise `spend.run`")

    async def _recover(self, error: ProviderError) -> None:
        """Return once another try makes sense, or else fail with the provider's words."""
        if error.is_about_tools and self._chat.tools and not self._replies:
            self._chat.tools, self._rounds_left = (), 0
            self._say("the model takes no tools, so it gets the brief alone")
            return
        retries = _RETRIES_IF_UNREACHABLE if error.is_unreachable else MOST_RETRIES
        wait = error.retry_after
        if wait is None:
            wait = 2.0 ** (len(self._waits) + 1)
        is_in_bounds = len(self._waits) < retries and sum(self._waits) + wait <= MOST_WAIT_SECONDS
        if not (error.is_passing and is_in_bounds):
            cause = f"got no reply from `{self._tariff.model}`: {error}"
            raise RunFailed(cause, is_for_all=error.is_for_all or error.is_unreachable)
        self._waits.append(wait)
        self._say(f"trying again in {wait:.0f} s: {error}")
        await asyncio.sleep(wait)

    def _account_for(self, reply: Reply, reply_tokens: int) -> None:
        usage = reply.usage
        seen = usage.total - usage.output
        # Ollama drops what does not fit its window, and says nothing.
        is_unseen = not self._replies and _SMALLEST_WINDOW < seen < self.brief.tokens / 2
        calls = (replace(call, arguments=mask_reply(call.arguments)) for call in reply.calls)
        stored = replace(reply, text=mask_reply(reply.text), calls=tuple(calls))
        self._record.append(replace(stored, ending="unseen") if is_unseen else stored)
        self._replies.append(reply)
        if is_unseen:
            raise RunFailed(
                f"was cut short by the server, which took in {seen:,} of about "
                f"{self.brief.tokens:,} tokens. Raise its window, or set `window` in the config"
            )
        if seen:
            self._allowance.pay(usage)
            self._allowance.context = seen
        else:
            self._allowance.pay_the_most(reply_tokens)

    def _keep(self, reply: Reply) -> None:
        self._chat.keep_reply()
        self._allowance.context += reply.usage.output + _MESSAGE_TOKENS
        if not reply.usage.output:
            self._count(reply.text + "".join(call.arguments for call in reply.calls))

    def _look_up(self, look_ups: LookUps, calls: Sequence[Call]) -> None:
        look_ups.start_batch(self._allowance.look_up_tokens())
        for call in calls:
            self._give(call, answer_call(look_ups, call))
        self._rounds_left -= 1
        if look_ups.is_spent:
            self._rounds_left = 0
        line = plural(len(calls), "look-up")
        if usd := sum(self._tariff.usd(reply.usage) or 0 for reply in self._replies):
            line += f", after {dollars(usd)}"
        self._say(line)

    def _ask_again(self, reply: Reply, fault: str) -> None:
        self._say(f"asking again, since its reply {fault}")
        self._may_look_up = False
        if reply.ending == "whole" and (reply.text.strip() or reply.calls):
            self._keep(reply)
            for call in reply.calls:
                self._give(call, _REPORT_NOW)
        self._tell(_ASK_AGAIN.format(fault))

    def _give(self, call: Call, result: str) -> None:
        self._chat.add_result(call, result)
        self._count(result)

    def _tell(self, text: str) -> None:
        self._chat.add_text(text)
        self._count(text)

    def _count(self, text: str) -> None:
        self._allowance.add_text(self._counter.count(text) + _MESSAGE_TOKENS)

    def _say(self, line: str) -> None:
        self._schedule.say(f"{self.brief.id}: {line}")


def _fault_of(reply: Reply) -> str | None:
    """Return why a reply is no report, if it is none."""
    if reply.ending == "cut":
        return "was cut off at its limit"
    if reply.ending == "refused":
        return "was a refusal"
    if not combined(reports_in(reply.text)).is_complete:
        return "held no whole report"
    return None
