"""`python -m PathRegLib` is the `pathreg` command."""

from PathRegLib.cli.main import run

run()
