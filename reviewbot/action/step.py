"""One run of the Action."""

from dataclasses import dataclass

from reviewbot.action.event import Subject, Workflow
from reviewbot.action.inputs import Inputs
from reviewbot.forge.client import Client


@dataclass(frozen=True)
class Step:
    inputs: Inputs
    workflow: Workflow
    subject: Subject
    client: Client
