"""A small store with something of everything in it, and what its public views show.

`python -m tests.store.sample` writes the archive of this version's format. Once a format has been
released its archive must stay as it is: it stands for the folders and backups that users have.
"""

import json
import re
import tarfile
import tempfile
from dataclasses import fields, replace
from datetime import timedelta
from pathlib import Path

import msgspec
import numpy as np

from stylestream.aggregator.erasing import erase_forgotten, wait_for_the_disk
from stylestream.aggregator.forgetting import Forgettable, add_rules
from stylestream.aggregator.writer import Writer
from stylestream.alerter.silences import acknowledge, silence
from stylestream.codebook.codewords import CODEBOOK_FILE
from stylestream.curator.names import rename
from stylestream.errors import Reason
from stylestream.events import Reject
from stylestream.settings import Settings
from stylestream.store.alert_rows import read_alerts
from stylestream.store.origin import Origin, settle_origin
from stylestream.store.schema import FORMAT, open_store
from stylestream.vision.heads import HEADS_FILE
from tests.commands import records, stylestream
from tests.made_up import facts, jpeg, seen
from tests.streams import JULY, RISER, Stream

ARCHIVES = Path(__file__).parent / "formats"
MOST_BYTES = 1_500_000
FORGOTTEN, ORIGINAL, COPY, MOVED, RUNWAY = range(10**6, 10**6 + 5)  # photos' numbers
NAME = "café crème"
_VIEWS_PAGE = Path(__file__).parents[2] / "docs" / "sql.md"


def fill(database, heads_folder=None):
    stream = Stream(database, settle_origin(database, heads_folder))
    writer = Writer(database, stream.origin)

    def photo(about, codewords, **options):
        """With descriptors off their centroids, and thumbnails that are pictures."""
        plain, sightings = seen(stream.origin, about, codewords, **options), []
        for one in plain.sightings:
            steps = np.frombuffer(one.descriptor, np.int8) + stream.random.integers(-1, 2, 256)
            changes = {"descriptor": steps.astype(np.int8).tobytes()}
            changes["thumbnail"] = jpeg(one.person, (8, 20))
            sightings.append(msgspec.structs.replace(one, **changes))
        return msgspec.structs.replace(plain, sightings=sightings)

    for month in range(1, 7):
        stream.add(month, [*stream.random.integers(0, 12, 120), *[RISER] * 45 * (month == 6)])
    for city, year in [("Tokyo", 2022), ("Tokyo", 2023), ("London", 1969), ("London", 2023)]:
        stream.add(12, stream.random.integers(0, 12, 15), year=year, city=city, by=city)
    credited = {"licence": "CC BY 4.0", "credit": "Zoë O'Made-Up", "page": "https://example.org/1"}
    show = {"city": None, "taken_at": None, "brand": "Maison Éssai", "season": "2023 fall"}
    writer.write(
        [
            photo(facts(FORGOTTEN), [1]),
            photo(facts(ORIGINAL, **credited), [2, 3], looks=b"\xaa" * 32),
            photo(facts(COPY), [2, 3], looks=b"\xaa" * 32, size=(320, 240)),
            photo(facts(MOVED, city="London"), []),
            *(photo(facts(RUNWAY + n, sportive=n < 2, **show), [n]) for n in range(6)),
            Reject("/photos/a\tb.jpg", 10**18, Reason.NO_DATE, "it has no date", "/photos"),
            Reject("/photos/c.jpg", 10**18, Reason.UNREADABLE, "it is cut off", "/photos"),
        ]
    )
    add_rules(database, Forgettable("photo", facts(FORGOTTEN).photo_id))
    erase_forgotten(database)
    writer.write([facts(MOVED, offered_at=2, city="Tokyo")])
    rename(database, 1, "codeword", RISER, NAME)
    stream.judge()
    alert, *_ = read_alerts(database, "kind = 'rising' AND level = 'codeword'")
    silence(database, alert, JULY, JULY + timedelta(days=36500))
    acknowledge(database, alert, holds=True)
    return stream


def public_queries(database):
    """Each names its columns, since later versions may add some."""
    queries = {}
    for view in re.findall(r"^\| `(\w+)` \| .* \| .* \|$", _VIEWS_PAGE.read_text(), re.MULTILINE):
        names = (name for name, *_ in database.rows(f"DESCRIBE {view}"))
        columns = ("hex(jpeg) AS jpeg" if name == "jpeg" else name for name in names)
        queries[view] = f"SELECT {', '.join(columns)} FROM {view}"
    return queries


def in_order(rows):
    """As text, and without the last digits of floats, which differ between processors."""
    texts = (json.dumps(row, sort_keys=True) for row in rows)
    rounded = (json.loads(text, parse_float=lambda it: round(float(it), 9)) for text in texts)
    return sorted(map(json.dumps, rounded))


def _write_thinned_heads(folder):
    """The shipped heads alone would exceed the archive's size. These still run."""
    shipped, thinned = Origin.from_folder(None), {}
    for field in fields(shipped.heads):
        if (weights := getattr(shipped.heads, field.name)).size > 20_000:
            large = abs(weights) > np.quantile(abs(weights), 0.98)
            thinned[field.name] = np.where(large, weights, 0)
    (folder / HEADS_FILE).write_bytes(replace(shipped.heads, **thinned).to_bytes())
    (folder / CODEBOOK_FILE).write_bytes(shipped.codebook.to_bytes())


def _ownerless(member):
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 0
    return member


def write_archive(path, folder):
    _write_thinned_heads(folder)
    with open_store(Settings(data=folder / "data"), create=True) as database:
        fill(database, folder)
        wait_for_the_disk(database)
        views = {
            view: {"query": query, "rows": records("sql", query, "--data", folder / "data")}
            for view, query in public_queries(database).items()
        }
    assert all(view["rows"] for view in views.values())
    (folder / "views.json").write_text(json.dumps(views))
    stylestream("backup", folder / "store.backup", "--data", folder / "data")
    with tarfile.open(path, "w:xz") as archive:
        for name in ("data", "store.backup", "views.json"):
            archive.add(folder / name, name, filter=_ownerless)
    assert path.stat().st_size < MOST_BYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_archive(ARCHIVES / f"format-{FORMAT}.tar.xz", Path(scratch))
