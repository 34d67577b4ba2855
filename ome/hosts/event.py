"""What every host's hooks boil down to."""

from typing import Literal, NamedTuple

from ome.library.journal import Conversation

Kind = Literal["start", "subagent", "prompt", "tool", "end"]


class Event(NamedTuple):
    kind: Kind
    name: str  # the host's own name for it
    conversation: Conversation
    folder: str  # where the agent is working
    project_folder: str  # where the session began
    host: str
    transcript: str
    reason: str = ""  # for a start: startup, resume, compact or clear
    prompt: str = ""
    script: str = ""  # a shell command about to run
    files: tuple[str, ...] = ()  # about to be edited


class Reply(NamedTuple):
    context: str = ""  # for the model
    denial: str = ""  # stops the tool, and tells the model why
    notice: str = ""  # for the user only
