"""The command in the test's own process, which saves starting Python."""

import io
import signal
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from faro_hw.cli.main import main


def call_main(*arguments):
    """Like `tests.support.faro_hw`, but what is logged goes to pytest and not to `stderr`."""
    argv, out, err = ["faro-hw", *map(str, arguments)], io.StringIO(), io.StringIO()
    with ExitStack() as restoring:
        for number in (signal.SIGINT, signal.SIGTERM):
            restoring.callback(signal.signal, number, signal.getsignal(number))
        with (
            patch.multiple(sys, argv=argv, stdin=io.StringIO()),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as ending,
        ):
            main()
    return CompletedProcess(argv, ending.value.code, out.getvalue(), err.getvalue())
