"""Transcripts in Claude Code's shape, and a stand-in for the language model."""

import json
import uuid

PIP = "No, never use pip here. We use uv."


def rows(folder, *texts, session="s1"):
    for text in texts:
        common = {"sessionId": session, "cwd": str(folder), "timestamp": "2026-01-02T03:04:05Z"}
        said = {"role": "assistant", "content": [{"type": "text", "text": "I ran pip install."}]}
        typed = {"role": "user", "content": text}
        yield common | {"type": "assistant", "message": said}
        yield common | {"type": "user", "uuid": str(uuid.uuid4()), "message": typed}


def converse(ome, *texts, session="s1", folder=None):
    """Appends to a session's transcript, in its usual place."""
    path = ome.user / ".claude/projects/-shop" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(
            json.dumps(row) + "\n" for row in rows(folder or ome.cwd, *texts, session=session)
        )
    return path


class FakeClaude:
    def __init__(self, ome):
        self.folder = ome.folder / "bin"
        self.folder.mkdir()
        ome.env["PATH"] = f"{self.folder}:{ome.env['PATH']}"
        ome.run("config", "set", "learn.distill", "true")
        self.answers([])

    def answers(self, cards, script="cat answer"):
        text = cards if isinstance(cards, str) else json.dumps({"cards": cards})
        (self.folder / "answer").write_text(text)
        record = 'cat > asked; echo "$OME_DISABLE" >> calls'
        (self.folder / "claude").write_text(f"#!/bin/sh\ncd {self.folder}; {record}; {script}\n")
        (self.folder / "claude").chmod(0o755)

    @property
    def asked(self):
        return (self.folder / "asked").read_text()

    @property
    def calls(self):
        """What OME_DISABLE was in each."""
        return (
            (self.folder / "calls").read_text().split() if (self.folder / "calls").exists() else []
        )
