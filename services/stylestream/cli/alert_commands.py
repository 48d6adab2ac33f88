"""`stylestream alerts` and its subcommands."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from stylestream.cli.options import Data, FormatOption, settings_of
from stylestream.windows import Period

app = typer.Typer()

AlertId = Annotated[str, Argument(metavar="ID")]
Kind = Literal["rising", "novel", "fading", "event", "retracted"]


@app.callback(invoke_without_command=True)
def alerts(
    context: typer.Context,
    city: Annotated[str | None, Option(help="Only this city.")] = None,
    period: Annotated[Period | None, Option(case_sensitive=False)] = None,
    kind: Annotated[Kind | None, Option(case_sensitive=False, help="[rising and novel]")] = None,
    data: Data = None,
    form: FormatOption = "table",
) -> None:
    """List every rising or novel style so far."""
    context.obj = data or context.obj
    if not context.invoked_subcommand:
        from stylestream.cli import alerting

        alerting.list_alerts(settings_of(context), city, period, kind, form)


@app.command()
def show(
    context: typer.Context,
    alert: AlertId,
    save: Annotated[Path | None, Option(metavar="FILE", help="For its example outfits.")] = None,
    data: Data = None,
) -> None:
    """Tell an alert in words."""
    from stylestream.cli import alerting

    alerting.show(settings_of(context, data), alert, save)


@app.command()
def silence(
    context: typer.Context,
    alert: AlertId,
    days: Annotated[int, Option(min=0, max=36500, help="0 ends a silence.")] = 90,
    data: Data = None,
) -> None:
    """Send nothing about an alert's subject in its city for a while."""
    from stylestream.cli import alerting

    alerting.silence(settings_of(context, data), alert, days)


@app.command()
def check(context: typer.Context, data: Data = None) -> None:
    """Judge the store now, and send what waits."""
    from stylestream.cli import alerting

    alerting.check(settings_of(context, data))


@app.command()
def test(context: typer.Context) -> None:
    """Send a sample to every receiver."""
    from stylestream.cli import alerting

    alerting.test(settings_of(context))
