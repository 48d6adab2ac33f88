"""`stylestream codebook` and its subcommands."""

from typing import Annotated

import typer
from typer import Argument, Option

from stylestream.cli.options import Data, FormatOption, settings_of

app = typer.Typer(help="Learn, list and switch versions of the codebook.", no_args_is_help=True)


@app.command()
def fit(
    context: typer.Context,
    size: Annotated[
        int | None,
        Option("--size", "-k", min=2, max=5000, help="Codewords [one for 100 sightings, to 1000]."),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    data: Data = None,
) -> None:
    """Learn a new version from the stored sightings. The views do not change."""
    from stylestream.cli import curating

    curating.fit(settings_of(context, data), size, seed)


@app.command("list")
def list_versions(context: typer.Context, data: Data = None, form: FormatOption = "table") -> None:
    """List the versions, and the imported codebooks."""
    from stylestream.cli import curating

    curating.list_versions(settings_of(context, data), form)


@app.command()
def promote(
    context: typer.Context,
    version: Annotated[int | None, Argument(min=1, max=2**32 - 1, help="[the newest]")] = None,
    data: Data = None,
) -> None:
    """Recode the store, then switch to a version. An older one rolls back."""
    from stylestream.cli import curating

    curating.promote(settings_of(context, data), version)
