"""`stylestream backup` and `stylestream restore`."""

from pathlib import Path

import typer

from stylestream.cli.options import Data, settings_of

app = typer.Typer()


@app.command()
def backup(context: typer.Context, file: Path, data: Data = None) -> None:
    """Write the whole store to a file, also while other commands are using it."""
    from stylestream.cli import backing_up

    backing_up.backup(settings_of(context, data), file)


@app.command()
def restore(context: typer.Context, file: Path, data: Data = None) -> None:
    """Fill a new data folder, or a server's empty database, from a backup."""
    from stylestream.cli import backing_up

    backing_up.restore(settings_of(context, data), file)
