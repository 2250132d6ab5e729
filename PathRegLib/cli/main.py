"""The `pathreg` command."""

import io
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from PathRegLib.cli.arguments import build_parser
from PathRegLib.cli.process import tune_process
from PathRegLib.cli.terminal import progress_line, summary
from PathRegLib.errors import AlignmentError, InputError

BAD_INPUT, NOT_ALIGNED, INTERRUPTED = 2, 3, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    started = time.perf_counter()
    try:
        options = vars(build_parser().parse_args(arguments))
        command, own = options.pop("command"), options.pop("run", None)
        text = own(options) if own else _execute(command, options.pop("output"), options, started)
        with suppress(BrokenPipeError):  # the result is saved, whether or not anyone reads on
            print(text)
    except (InputError, AlignmentError) as error:
        print(f"pathreg: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else NOT_ALIGNED
    except KeyboardInterrupt:
        print("pathreg: Interrupted.", file=sys.stderr)
        return INTERRUPTED
    return 0


def _execute(command: str, folder: Path, options: dict[str, Any], started: float) -> str:
    from PathRegLib.io.folder import set_result_aside
    from PathRegLib.workflows.compare import compare
    from PathRegLib.workflows.demo import demo
    from PathRegLib.workflows.layout import check_output_folder
    from PathRegLib.workflows.register import register

    has_landmarks = any(value for name, value in options.items() if name.endswith("_landmarks"))
    check_output_folder(folder, "register" if command == "register" else "compare", has_landmarks)
    jobs: dict[str, Any] = {"compare": compare, "register": register, "demo": demo}
    try:
        with progress_line() as progress:
            result = jobs[command](**options, progress=progress)
    except AlignmentError as error:
        if aside := set_result_aside(folder):
            raise AlignmentError(f"{str(error).rstrip('.')}; the folder's earlier result is now in {aside}.") from error
        raise
    result.save(folder, started)
    return summary(result, folder)


def run() -> NoReturn:
    """The entry point: the process is ours, so it may be tuned."""
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = main()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # tearing down torch would take a fifth of a second
