"""What the two command lines share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from model_store.errors import StoreError
from service.domain.problems import SpillcastError, sentences

StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--store",
        envvar="SPILLCAST_STORE",
        file_okay=False,
        help="Your model store. By default, the platform's user data folder.",
    ),
]
AllowJoblibOption = Annotated[
    bool,
    typer.Option(
        "--allow-joblib",
        envvar="SPILLCAST_ALLOW_JOBLIB",
        help="Load joblib models. They run code, so only for a store that you trust.",
    ),
]


def command_line(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show what the user can act on as a message, and exit with status 2."""
    try:
        yield
    except SpillcastError as error:
        for problem in error.problems:
            typer.echo(f"Error: {sentences([problem])}", err=True)
        raise typer.Exit(2) from error
    except (StoreError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from error
