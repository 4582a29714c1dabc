"""Process-level handling for the command line: standard streams, signals and the final error message."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import TextIOWrapper
from typing import Any, TextIO

from hiernum.errors import HiernumError, escape_controls

# tqdm begins a write with these, to redraw its bar.
_CURSOR_MOVES = re.compile(r"(?:\r|\x1b\[A)*")
# torch, onnxruntime, safetensors and tokenizers report these with exception types of their own.
_NO_MEMORY = re.compile(r"allocate memory|out of memory|not enough memory|bad.alloc", re.IGNORECASE)
_NO_ROOM = re.compile(r"No space left|quota exceeded|File too large|No usable temporary directory")


class _Stream:
    """A standard stream that escapes control codes, and keeps a failed write in `failure`.

    The failure is not raised, so that a run still saves its results.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        start = moves.end() if (moves := _CURSOR_MOVES.match(text)) else 0
        self._attempt(self._stream.write, text[:start] + escape_controls(text[start:]))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def finish(self) -> None:
        self.flush()
        if self.failure:
            # Otherwise Python tries the unwritten text again on exit, and prints its own complaint.
            with suppress(OSError):
                self._stream.close()

    def _attempt(self, action: Any, *arguments: str) -> None:
        try:
            if not self.failure:
                action(*arguments)
        except OSError as error:
            self.failure = error

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def guarding_streams() -> Iterator[None]:
    """Keep control codes from the terminal, and fail at the end if standard output could not be written."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A stream that was closed at the start is None. A read-only one stands in, so that writes fail.
    with open(os.devnull) as closed:  # noqa: PTH123
        out, err = _Stream(sys.stdout or closed), _Stream(sys.stderr or closed)
        try:
            with redirect_stdout(out), redirect_stderr(err):
                yield
        except SystemExit as stop:
            out.flush()
            if stop.code or not out.failure:
                raise
            if isinstance(out.failure, BrokenPipeError):  # as after `| head`, which needs no message
                sys.exit(1)
            cause = out.failure.strerror or "it is closed"
            sys.exit(f"Error: Cannot write to standard output: {cause}. Send it to another place.")
        finally:
            out.finish()
            err.finish()


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that temporary files are removed. Exit with 128 + the signal."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        # `timeout` and systemd send a second signal, which must not cut the clean-up short.
        if len(received) == 1:
            raise KeyboardInterrupt

    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, stays ignored.
    numbers = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, interrupt)
    try:
        yield
    except (KeyboardInterrupt, SystemExit) as stop:
        if getattr(stop, "code", 130) != 130:  # Typer turns Ctrl-C into this status
            raise
        print("\nInterrupted.", file=sys.stderr)
        sys.exit(128 + (received[0] if received else signal.SIGINT))
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Exit with one message for an error that the user can fix. A bug keeps its traceback."""
    try:
        yield
    except Exception as error:
        if (message := _message(error)) is None:
            raise
        sys.exit(escape_controls(f"Error: {message}"))


def _message(error: BaseException) -> str | None:
    """Return the message for an error that the user can fix, or None for a bug."""
    cause = str(error).strip().partition("\n")[0]
    if isinstance(error, HiernumError):
        return str(error)
    if isinstance(error, MemoryError) or _NO_MEMORY.search(cause):
        return "There is not enough memory. Give a smaller input, or use a machine with more."
    if _NO_ROOM.search(cause):
        return f"Cannot write a file ({cause}). Make room, or set TMPDIR to a folder that has some."
    if underlying := error.__cause__ and _message(error.__cause__):
        return underlying
    return f"The system refused an operation ({cause})." if isinstance(error, OSError) else None
