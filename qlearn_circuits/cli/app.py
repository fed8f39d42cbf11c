"""The commands, and the one place where an error becomes a line and an exit code."""

import inspect
import io
import logging
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from .. import __version__
from ..support.interrupts import stopping_at_once
from . import ceilings, circuit, devices, experiments, jobs, learning, studies, sweeping
from .arguments import families_help
from .groups import flattened
from .output import notice

_MODULES = (learning, circuit, studies, ceilings, sweeping, devices, experiments, jobs)


def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Quantum concept learning as small Qiskit circuits, with every query counted.

    Start with: qlearn learn majority --bits 12 --target 0b101100101101
    """
    if version or context.invoked_subcommand is None:
        print(__version__ if version else context.get_help())
        raise typer.Exit


def _app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_overview)
    # Whatever a command does not know is left for the family, which knows its own options.
    lenient = {"allow_extra_args": True, "ignore_unknown_options": True}
    families = families_help()
    for command in (flattened(command) for module in _MODULES for command in module.COMMANDS):
        brief = (command.__doc__ or "").partition("\n")[0]  # or the overview would cut it short
        if "family" in inspect.signature(command).parameters:
            app.command(short_help=brief, context_settings=lenient, epilog=families)(command)
        else:
            app.command(short_help=brief)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output takes the locale's encoding, which on Windows cannot hold a drawing.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    logging.getLogger("qiskit_aer").setLevel(logging.ERROR)  # it repeats what we report
    try:
        with stopping_at_once():
            return int(_app()(arguments, prog_name="qlearn", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = f"{error.format_message().rstrip('.')}; see --help"
    except (ValueError, TypeError, RuntimeError) as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ImportError as error:
        message = str(error).strip('"')
    except MemoryError:
        message = "out of memory; use a smaller class"
    notice(f"error: {message}")
    return 2
