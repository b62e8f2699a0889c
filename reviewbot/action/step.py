"""One run of the Action."""

from reviewbot.action.event import Subject, Workflow
from reviewbot.action.inputs import Inputs
from reviewbot.forge.client import Client
from reviewbot.model.frozen import frozen


@frozen
class Step:
    inputs: Inputs
    workflow: Workflow
    subject: Subject
    client: Client
