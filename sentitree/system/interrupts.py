"""Ctrl-C and SIGTERM, as one exception that arrives where it does no harm."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn


class Terminated(KeyboardInterrupt):
    """SIGTERM, handled like Ctrl-C."""


def signal_of(interrupt: KeyboardInterrupt) -> signal.Signals:
    return signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT


def install() -> None:
    """For the whole process, so only the command calls it."""

    def terminate(*_: object) -> NoReturn:
        raise Terminated

    def send_again(unraisable: Any) -> None:
        """Python drops an exception that is raised in a finaliser, and the run would go on."""
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            threading.Timer(0.05, signal.raise_signal, [signal_of(unraisable.exc_value)]).start()
        else:
            sys.__unraisablehook__(unraisable)

    signal.signal(signal.SIGTERM, terminate)
    sys.unraisablehook = send_again


@contextmanager
def postponed() -> Iterator[None]:
    """A signal that comes during the block takes effect after it."""
    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():  # no other thread is interrupted
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(signal.getsignal(number)):
                handlers[number] = signal.signal(number, lambda sent, _: received.append(sent))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
