"""Long calls: progress reports, and Ctrl-C.

Python handles signals on the main thread and between its own instructions, and an exception
cannot pass through C. So a call from the main thread runs on a helper, while the main thread waits
for its reports, where KeyboardInterrupt is raised as anywhere else.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeAlias, runtime_checkable

from . import _abi
from ._calls import Outcome, decode

Report: TypeAlias = Callable[[str, float], object]

_BAR_STEPS = 100
_SIGNAL_CHECK_SECONDS = 0.1


@runtime_checkable
class Bar(Protocol):
    """The part of a tqdm bar that is used."""

    n: Any
    total: Any

    def set_description_str(self, desc: str, /, refresh: bool) -> object:
        """Sets the text before the bar."""

    def update(self, steps: Any, /) -> object:
        """Moves the bar on."""


Progress: TypeAlias = Report | Bar | None


def reporter(progress: Progress) -> Report:
    """A function of the stage and the fraction done, whichever kind of listener was given."""
    if progress is None:
        return lambda stage, fraction: None
    if isinstance(progress, type) or not (isinstance(progress, Bar) or callable(progress)):
        raise TypeError("progress takes a function of (stage, fraction), or a bar such as tqdm()")
    if not isinstance(progress, Bar):
        return progress
    bar = progress
    bar.total = bar.total or _BAR_STEPS

    def move_bar(stage: str, fraction: float) -> None:
        bar.set_description_str(stage, refresh=False)
        bar.update(round(fraction * bar.total) - bar.n)

    return move_bar


def run_with_progress(work: Callable[[object], Outcome], progress: Progress) -> None:
    """Runs `work(callback)`. Ctrl-C, or an exception from `progress`, cancels it and is raised."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    (_run_on_helper if on_main_thread else _run_here)(work, reporter(progress))


def _run_here(work: Callable[[object], Outcome], report: Report) -> None:
    raised: list[BaseException] = []

    def callback(_user: int | None, stage: bytes, fraction: float) -> bool:
        try:
            report(decode(stage), fraction)
        except BaseException as error:
            raised.append(error)
        return bool(raised)

    outcome = work(_abi.PROGRESS(callback))
    if raised:
        raise raised[0]
    outcome.check()


def _run_on_helper(work: Callable[[object], Outcome], report: Report) -> None:
    reports: queue.SimpleQueue[tuple[str, float] | None] = queue.SimpleQueue()
    stop = threading.Event()

    def callback(_user: int | None, stage: bytes, fraction: float) -> bool:
        reports.put((decode(stage), fraction))
        return stop.is_set()

    with ThreadPoolExecutor(1, "facemetric") as helper:
        try:
            outcome = helper.submit(work, _abi.PROGRESS(callback))
            outcome.add_done_callback(lambda _: reports.put(None))
            while latest := _next_report(reports):
                report(*latest)
        finally:
            stop.set()
    outcome.result().check()


def _next_report(reports: queue.SimpleQueue[tuple[str, float] | None]) -> tuple[str, float] | None:
    # A signal that another thread receives does not end a wait, so each wait is short.
    while True:
        try:
            return reports.get(timeout=_SIGNAL_CHECK_SECONDS)
        except queue.Empty:
            continue
