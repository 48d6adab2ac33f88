"""`codebook fit`, `list` and `promote`."""

from datetime import UTC, datetime

from stylestream.aggregator.rollup import catch_up
from stylestream.cli.output import print_query
from stylestream.curator import versions
from stylestream.settings import Settings
from stylestream.store.database import statement
from stylestream.store.origin import origin_in
from stylestream.store.schema import open_store

_NEWEST = "SELECT max(codebook) FROM codeword_rows WHERE family IS NOT NULL"


def fit(settings: Settings, size: int | None, seed: int) -> None:
    with open_store(settings) as database:
        version = versions.fit(database, origin_in(database, None).heads, size, seed)
    print(f"Learned version {version}. `stylestream codebook promote {version}` switches to it.")


def list_versions(settings: Settings, form: str) -> None:
    with open_store(settings) as database:
        print_query(database, statement("codebooks"), form)


def promote(settings: Settings, version: int | None) -> None:
    from stylestream.alerter.judge import Judge

    with open_store(settings) as database:
        version = version or database.rows(_NEWEST)[0][0]
        versions.start_promotion(database, version)
        catch_up(database)
        # At once, so that no later rise is taken for something that the new version inherited.
        Judge(database, origin_in(database, None).heads).run(datetime.now(UTC))
    print(f"The views now show version {version}.")
