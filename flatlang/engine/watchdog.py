"""Stops a script at Ctrl-C, at its time limit or at the memory limit. Every loop of the kernel comes by here."""

# `signal` wraps this in enums, at a cost above that of a small world's tick.
import _signal as signal  # type: ignore[import-not-found]
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Token
from time import monotonic
from typing import Any

from flatlang.base.polling import POLLER
from flatlang.base.subset import Fault
from flatlang.engine.face import Kernel
from flatlang.engine.memory import Budget
from flatlang.kernel.shared import BULK_FUEL, FUEL, SLICE_OVER

POLL_SECONDS = 0.01
MOST_FUEL = 200_000
FIRST_FUEL_HEARD = 2000
MEMORY_SECONDS = 0.1
# A slice of ticks that has turned out this slow is cut short.
LONGEST_SLICE_SECONDS = 0.05
# How long a run may take to reach the end of a tick before it is stopped in the middle of one.
PATIENCE_SECONDS = 0.4


class Stopped(Fault):
    pass


class Watchdog:
    def __init__(self, kernel: Kernel, budget: Budget) -> None:
        self._kernel, self._budget = kernel, budget
        kernel.turns = 0
        self.fuel = 100
        self._polled = self._weighed = monotonic()
        self._reason: tuple[str, float] | None = None
        self._deadline: tuple[float, float] | None = None
        self.listener: Callable[[], None] | None = None  # hears of each poll
        self._burnt = -self.fuel
        self._alarm: threading.Timer | None = None
        self._guards = 0
        self._is_hurried = False  # for the end of its patience
        self._slice_start: float | None = None
        self.patience = PATIENCE_SECONDS
        self.waiting = False  # for input, where no loop comes by

    @contextmanager
    def guarding(self, timeout: float | None = None) -> Iterator[None]:
        guard = self.start_guarding(timeout)
        try:
            yield
        finally:
            self.stop_guarding(guard)

    def start_guarding(self, timeout: float | None) -> tuple[bool, Token[Any]]:
        """It gives what `stop_guarding` needs."""
        self._reason, self._weighed, self.patience = None, monotonic(), PATIENCE_SECONDS
        self._is_hurried = False
        self._deadline = None if timeout is None else (monotonic() + timeout, timeout)
        owns_signals = threading.get_ident() == threading.main_thread().ident
        takes_over = owns_signals and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if takes_over:
            signal.signal(signal.SIGINT, self._on_signal)
        if timeout:
            self._hurry_in(timeout)
        self._guards += 1
        return takes_over, POLLER.set(self._poll_if_due)

    def stop_guarding(self, guard: tuple[bool, Token[Any]]) -> None:
        took_over, token = guard
        POLLER.reset(token)
        self._guards -= 1
        if self._alarm:
            self._alarm.cancel()
        self._reason = self._deadline = self._alarm = None
        if took_over:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def start_slice(self) -> None:
        """Until `end_slice`, a stop waits a little for the end of the tick, or of the loop's turn."""
        self._slice_start = monotonic()

    def end_slice(self) -> None:
        self._slice_start, self._kernel.registers[SLICE_OVER] = None, 0

    def _on_signal(self, *_: object) -> None:
        self.stop()
        if self.waiting:
            self.check()

    def stop(self, reason: str = "stopped by Ctrl-C") -> None:
        """May be called from any thread. With nothing running, it does nothing."""
        if self._guards:
            self._reason = self._reason or (reason, monotonic())
            self._hurry()

    def _hurry_in(self, seconds: float) -> None:
        """A loop whose turns have become slow would not look at the clock for long."""
        if self._alarm:
            self._alarm.cancel()
        self._alarm = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._hurry)
        self._alarm.start()

    def _hurry(self) -> None:
        # The world's own thread may be replacing its registers.
        with suppress(AttributeError):
            self._kernel.registers[FUEL], self.fuel = 0, 1
            self._kernel.turns += MOST_FUEL

    @property
    def burnt(self) -> int:
        """The turns that the kernel's loops and machine code have taken."""
        registers = self._kernel.registers
        return self._burnt + self.fuel - registers[FUEL] - registers[BULK_FUEL]

    def listen(self, listener: Callable[[], None]) -> None:
        """The next poll comes soon, since turns may now be slower than they have been."""
        registers, burnt = self._kernel.registers, self.burnt
        self.fuel = registers[FUEL] = max(min(registers[FUEL], FIRST_FUEL_HEARD), 1)
        self.listener, self._burnt, registers[BULK_FUEL] = listener, burnt, 0

    @property
    def is_stopping(self) -> bool:
        return self._reason is not None

    def check(self) -> None:
        if self._reason:
            raise Stopped(self._reason[0])

    def _poll_if_due(self) -> None:
        if self._reason or monotonic() - self._polled > POLL_SECONDS:
            self.poll()

    def poll(self) -> None:
        now, self._burnt = monotonic(), self.burnt
        self._kernel.registers[BULK_FUEL] = 0
        self.fuel = min(self.fuel * 2, MOST_FUEL) if now - self._polled < POLL_SECONDS else self.fuel // 4 + 1
        self._kernel.registers[FUEL], self._polled = self.fuel, now
        if self._deadline and now > self._deadline[0]:
            self.stop(f"stopped at the time limit of {self._deadline[1]:g} s")
            self._deadline = None
        if self.listener:
            self.listener()
        if self._slice_start and (self._reason or now - self._slice_start > LONGEST_SLICE_SECONDS):
            self._kernel.registers[SLICE_OVER] = 1
        if self._reason and not (self._slice_start and now - self._reason[1] < self.patience):
            self.check()
        if self._reason and not self._is_hurried:
            self._is_hurried = True
            self._hurry_in(self.patience)
        if now - self._weighed > MEMORY_SECONDS:
            self._weighed = now
            self._budget.check()
