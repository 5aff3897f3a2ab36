"""Makes models by running the `sentval` command in a child process.

So Ctrl-C stops training at once, its memory goes back to the system, and running out of it spares the interpreter.
"""

from __future__ import annotations

import contextlib
import itertools
import logging
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from subprocess import PIPE
from typing import Any

from ._batches import Rows, batches

PREFIX = "sentval: "
# The one note that is a summary, and warns of nothing.
SUMMARY = PREFIX + "the categories are"
# This finds the very same package, and nothing in the working folder.
LAUNCH = "import sys; sys.path.insert(0, sys.argv.pop(1)); from sentval.__main__ import main; sys.exit(main())"


def files_or_items(data: Any) -> tuple[list[Path], Any]:
    """The files that `data` names, or else none and its items."""
    if isinstance(data, (str, os.PathLike)):
        data = [Path(data)]
    elif isinstance(data, Iterator):
        head = list(itertools.islice(data, 1))
        data = [*head, *data] if head and isinstance(head[0], os.PathLike) else itertools.chain(head, data)
    # Half is enough, so that a misspelt name is an error and does not make sentences of them all.
    if isinstance(data, (list, tuple)) and data and 2 * sum(map(_names_file, data[:100])) >= len(data[:100]):
        return [existing(path) for path in data], None
    return [], data


def _names_file(item: object) -> bool:
    return isinstance(item, os.PathLike) or isinstance(item, str) and os.path.isfile(item)


def existing(path: str | os.PathLike[str]) -> Path:
    """The absolute path, or the usual exception if nothing is there."""
    absolute = Path(path).absolute()
    absolute.stat()
    return absolute


def as_lines(rows: Rows) -> Iterator[bytes]:
    return (texts.lines() for texts in batches(rows))


def run_on(
    command: Sequence[str],
    data: Any,
    options: Mapping[str, object],
    serialise: Callable[[Any], Iterable[bytes]] = as_lines,
) -> str:
    """Runs a command on files, or on Python's own values as its standard input."""
    files, items = files_or_items(data)
    return run(command, files, options, () if files else serialise(items))


def run(
    command: Sequence[str], paths: Iterable[str | Path], options: Mapping[str, object], content: Iterable[bytes] = ()
) -> str:
    """Returns its output. Its error is raised, its warnings become Python's, and its other messages are logged."""
    launch = [sys.executable, "-I", "-c", LAUNCH, str(Path(__file__).parent.parent)]
    arguments = [*launch, *command, *_flags(options), "--", *map(str, paths)]
    with tempfile.TemporaryFile() as stdin:
        stdin.writelines(content)
        stdin.seek(0)
        with subprocess.Popen(arguments, stdin=stdin, stdout=PIPE, stderr=PIPE) as child:
            try:
                output, errors = child.communicate()
            finally:
                child.kill()
                child.wait()
    messages = errors.decode(errors="replace").replace("<stdin>", "<data>")
    if child.returncode != 0:
        raise _exception(child.returncode, messages)
    for line in messages.splitlines():
        if line.startswith(PREFIX) and line != SUMMARY:
            warnings.warn(line.removeprefix(PREFIX), stacklevel=_callers_level())
        else:
            logging.getLogger("sentval").info("%s", line)
    return output.decode()


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif isinstance(value, Iterable) and not isinstance(value, str):
            yield from (f"{flag}={item}" for item in value)
        elif value is not None and value is not False:
            yield f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"


def _exception(status: int, messages: str) -> Exception:
    if status != 2:
        return RuntimeError(f"sentval ended with status {status}, perhaps for want of memory\n{messages}".strip())
    if messages.startswith("error: "):
        kind = TypeError if messages.startswith("error: unexpected argument") else ValueError
        return kind(messages.removeprefix("error: ").partition("\n\n")[0])
    message = re.split(f"^{PREFIX}", messages, flags=re.MULTILINE)[-1].strip()
    if number := re.search(r" \(os error (\d+)\)", message):
        return OSError(int(number[1]), message.replace(number[0], ""))
    return ValueError(message)


def _callers_level() -> int:
    """The `stacklevel` of the first caller outside the package."""
    level = 1
    with contextlib.suppress(ValueError):
        while sys._getframe(level).f_globals.get("__package__") == __package__:
            level += 1
    return level
