"""Flickr and Commons on the loopback address, with the caps and errors that they document."""

import json
import math
import time
from collections import Counter
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from tests.made_up import jpeg
from tests.servers import website


class Service:
    """`photos` have an `id`, `lat` and `lon`. `troubles` are the next replies, last first."""

    def __init__(self, photos):
        self.photos, self.troubles, self.calls, self.fetched = photos, [], [], Counter()

    @contextmanager
    def running(self):
        with website({"/api": self._api, "/photo": self._photo}, "HTTP/1.1") as self.site:
            yield f"{self.site}/api"

    def _photo(self, to):
        number = int(urlsplit(to.path).query)
        self.fetched[number] += 1
        to.reply(200, _PIXELS + b"%d" % number)

    def _api(self, to):
        self.calls.append(time.monotonic())
        trouble = self.troubles.pop() if self.troubles else None
        if isinstance(trouble, int):
            return to.reply(trouble, b"<html>", Retry_After=0)
        reply = trouble or self.answer(dict(parse_qsl(urlsplit(to.path).query)), to.headers)
        return to.reply(200, reply if isinstance(reply, bytes) else json.dumps(reply).encode())


_PIXELS = jpeg(1, (16, 12))


class Flickr(Service):
    def answer(self, asked, headers):
        if asked.get("api_key") != "key":
            return {"stat": "fail", "code": 100, "message": "Invalid API Key (Key not found)"}
        west, south, east, north = map(float, asked["bbox"].split(","))
        first = int(asked.get("min_upload_date", time.time() - 12 * 3600))
        found = [
            one
            for one in self.photos
            if first <= one["uploaded"] <= int(asked["max_upload_date"])
            if south <= one["lat"] <= north and west <= one["lon"] <= east
            if one.get("license", "4") in asked["license"].split(",")
        ]
        found.sort(key=lambda one: one["uploaded"])
        size = min(int(asked["per_page"]), 250)
        start = min((int(asked["page"]) - 1) * size, 4000 - size)  # later pages repeat
        shown = [self._entry(one) for one in found[start : start + size]]
        page = {"pages": math.ceil(len(found) / size), "total": str(len(found)), "photo": shown}
        return {"photos": page, "stat": "ok"}

    def _entry(self, photo):
        return {
            "owner": f"{photo['id'] % 50}@N00",
            "ownername": "Ann",
            "license": "4",
            "latitude": str(photo["lat"]),
            "longitude": str(photo["lon"]),
            "datetaken": "2011-11-05 15:54:37",
            "datetakengranularity": 0,
            "datetakenunknown": "0",
            "url_m": f"{self.site}/photo?{photo['id']}",
            **photo,
            "id": str(photo["id"]),
        }


class Commons(Service):
    def answer(self, asked, headers):
        assert "@" in headers["User-Agent"]
        assert asked["formatversion"] == "2"
        return self._search(asked) if "list" in asked else self._infos(asked)

    def _search(self, asked):
        north, west, south, east = map(float, asked["gsbbox"].split("|"))
        degrees = (north - south) * (east - west) * math.cos(math.radians((north + south) / 2))
        if not 100 <= degrees * 111_195**2 <= 4 * 10_000**2:
            return {"error": {"code": "toobig", "info": "Bounding box is too big."}}
        found = [
            {"pageid": one["id"], "ns": 6, "title": "File:A.jpg", **one}
            for one in self.photos
            if south <= one["lat"] <= north and west <= one["lon"] <= east
        ]
        return {"query": {"geosearch": found[: min(int(asked["gslimit"]), 500)]}}

    def _infos(self, asked):
        ids = list(map(int, asked["pageids"].split("|")))
        if len(ids) > 50:
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
        assert asked["iiurlwidth"] in ("500", "960", "1280")
        done, by_id = int(asked.get("iicontinue", 0)), {one["id"]: one for one in self.photos}
        pages = [{"pageid": one} for one in ids]
        for page in pages[done : done + 40]:
            usual = {"DateTimeOriginal": {"value": by_id[page["pageid"]].get("date", "2012-09-25")}}
            info = {"extmetadata": usual} | by_id[page["pageid"]].get("info", {})
            page["imageinfo"] = [info | {"thumburl": f"{self.site}/photo?{page['pageid']}"}]
        more = {"continue": {"iicontinue": str(done + 40), "continue": "||"}}
        return {"query": {"pages": pages}} | (more if done + 40 < len(ids) else {})
