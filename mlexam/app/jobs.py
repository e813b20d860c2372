"""Long work, in a process of its own: it goes on when the tab is closed, and the pages stay quick."""

import multiprocessing
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

from mlexam.errors import MlexamError, described
from mlexam.generator.generate import WouldChangePapers
from mlexam.parallel import collect_garbage_seldom, end_with_parent

Task = Callable[..., Sequence[str]]
"""It can be pickled, takes `progress`, and returns its notices."""


@dataclass
class Job:
    """`page` is where it was started, and `success` what to say after it.

    `changes` says what would change in printed papers, if it stopped to ask about that. `version` is that of the exam
    file when it started.
    """

    task: Task
    page: str
    success: str
    version: str = ""
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    running: bool = True
    notices: Sequence[str] = ()
    fault: str = ""
    changes: str = ""


@dataclass
class Jobs:
    """`last` has each exam's last job, by the exam's name."""

    last: dict[str, Job] = field(default_factory=dict)
    _starting: Lock = field(default_factory=Lock)

    def start(self, exam: str, job: Job) -> None:
        with self._starting:
            if exam in self.last and self.last[exam].running:
                raise MlexamError("Other work on this exam is still going on. Wait for it to end, and try again.")
            context = multiprocessing.get_context("spawn")
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_work, args=(job.task, sender))
            process.start()
            sender.close()
            self.last[exam] = job
        Thread(target=_follow, args=(job, receiver, process), daemon=True).start()


def _follow(job: Job, receiver: Connection, process: Any) -> None:
    with receiver, suppress(EOFError):
        while True:
            vars(job).update(receiver.recv())
    process.join()
    if process.exitcode:
        job.fault = "The work stopped before its end. Start it again."
    job.running = False


def _work(task: Task, sender: Connection) -> None:
    collect_garbage_seldom()
    Thread(target=end_with_parent, daemon=True).start()
    try:
        notices = task(progress=lambda stage, done, total: sender.send({"stage": stage, "done": done, "total": total}))
        sender.send({"notices": list(dict.fromkeys(notices))})
    except WouldChangePapers as refusal:
        sender.send({"changes": refusal.listing})
    except KeyboardInterrupt:
        pass
    except Exception as error:
        sender.send({"fault": str(error) if isinstance(error, MlexamError | OSError) else described(error)})
