"""Python loads this into a command that is to be killed. It reports each write, and changes none.

Kills at a random time would mostly land in start-up, which is most of a command's life.
"""

import os
import sqlite3
import sys

REPORTS, FOLDER = int(os.environ["TRIPWIRE_FD"]), os.environ["TRIPWIRE_FOLDER"]
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link")
last = None


def report(step):
    global last
    if step != last or step != "os.remove":  # or a long run of deletions would draw most kills
        os.write(REPORTS, b".")
    last = step


def on_sql(statement):
    if statement.startswith(("BEGIN", "COMMIT", "VACUUM", "PRAGMA wal_checkpoint")):
        report("sql")


def on_event(event, arguments):
    if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        path = arguments[0]
        if not isinstance(path, int) and os.fsdecode(path).startswith(FOLDER):
            report(event)


class Traced(sqlite3.Connection):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.set_trace_callback(on_sql)


sqlite3.connect = Traced
sys.addaudithook(on_event)
