"""Results to stdout; progress and messages to stderr."""

import json
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.text import Text

from sqldecomp.progress import Progress
from sqldecomp.publish.terminal import as_text
from sqldecomp.publish.text import printable

_SECONDS_BEFORE_BAR = 1.0
_SECONDS_WORTH_A_WARNING = 20


def results() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def show(renderable: RenderableType) -> None:
    console = results()
    if console.is_terminal:
        console.print(renderable, crop=False)
    else:
        print(as_text(renderable, console.width), flush=True)


def write(text: str) -> None:
    """Text for programs: UTF-8 whatever the locale, and never wrapped."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def write_json(data: object) -> None:
    write(json.dumps(data, indent=1, ensure_ascii=False) + "\n")


def say(message: str, style: str = "dim", *, wrap: bool = True) -> None:
    """A message. In a log it is one line, and so is anything that people will copy."""
    console = Console(stderr=True)
    console.print(Text(printable(message), style), soft_wrap=not (wrap and console.is_terminal))


def say_all(messages: Iterable[str]) -> None:
    for message in messages:
        say(message)


class _Listener(Progress):
    advice = ""

    def say(self, message: str) -> None:
        say(message)

    def expect(self, seconds: float) -> None:
        if self.advice and seconds >= _SECONDS_WORTH_A_WARNING:
            time = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{round(seconds, -1):.0f} s"
            say(f"An exact pass over this table takes roughly {time}. {self.advice}")


class _Bar(_Listener):
    def __init__(self, console: Console) -> None:
        from rich import progress

        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self.bar.add_task("", total=None)

    def start(self, task: str, steps: int | None = None) -> None:
        self.bar.remove_task(self._task)
        self._task = self.bar.add_task(task, total=steps)

    def advance(self, steps: int = 1) -> None:
        self.bar.advance(self._task, steps)


@contextmanager
def progress_bar(advice: str = "") -> Iterator[Progress]:
    """A bar that appears only on a terminal, and only once the run is a long one.

    With `advice`, a run that will be long also says so, with that way to shorten it.
    """
    console = Console(stderr=True)
    listener = _Bar(console) if console.is_terminal else _Listener()
    listener.advice = advice
    if not isinstance(listener, _Bar):
        yield listener
        return
    timer = threading.Timer(_SECONDS_BEFORE_BAR, listener.bar.start)
    timer.start()
    try:
        yield listener
    finally:
        timer.cancel()
        timer.join()
        listener.bar.stop()
