from datetime import datetime

import pytest
from PIL import PngImagePlugin
from PIL.ExifTags import Base

from stylestream.errors import Reason
from stylestream.ingest.exif import read_exif
from stylestream.ingest.said import NOTHING
from stylestream.ingest.xmp import read_xmp
from tests.feeds import reasons, take
from tests.ingest.test_exif import GREENWICH, exif_with
from tests.made_up import blotches

TOKYO = 'exif:GPSLatitude="35,41.4N" exif:GPSLongitude="139,41,24E"'
DATED = 'photoshop:DateCreated="2024-03-15T10:27"'


def packet(attributes="", elements=""):
    return f"""<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
      xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
      xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
      xmlns:dc="http://purl.org/dc/elements/1.1/" {attributes}>{elements}</rdf:Description>
    </rdf:RDF></x:xmpmeta><?xpacket end="w"?>\0""".encode()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        packet(TOKYO)[:-80],
        packet('exif:GPSLatitude="35.69" exif:GPSLongitude="139.69"'),
        packet('exif:GPSLatitude="0,0.0N" exif:GPSLongitude="0,0.0E"'),
        packet('exif:GPSLatitude="35,41E" exif:GPSLongitude="39,41N"'),
        packet(f'{TOKYO} exif:GPSStatus="V"'),
        packet('xmp:CreateDate="2024-03-15T10:27" xmp:ModifyDate="2024-03-15T10:27"'),
        packet('photoshop:DateCreated="2024-03"'),
        packet(elements=f"<xmp:Pantry><rdf:Description {TOKYO} {DATED}/></xmp:Pantry>"),
        b'<!DOCTYPE a [<!ENTITY e "Paris">]>' + packet('photoshop:City="&e;"'),
    ],
)
def test_nothing_is_invented(content):
    assert read_xmp(content) == NOTHING


def test_elements_are_read_as_attributes_are():
    elements = """<exif:GPSLatitude>33.86</exif:GPSLatitude><exif:GPSLatitudeRef>S
        </exif:GPSLatitudeRef><exif:GPSLongitude>70,30W</exif:GPSLongitude>
        <dc:creator> <rdf:Seq> <rdf:li>Ann</rdf:li> </rdf:Seq> </dc:creator>"""
    assert read_xmp(packet(elements=elements)) == ((-33.86, -70.5), None, "Ann", "")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "heic", "tif"])
def test_every_format_carries_it(tmp_path, suffix):
    content, path = packet(f"{TOKYO} {DATED}").rstrip(b"\0"), tmp_path / f"photo.{suffix}"
    (text := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", content.decode())
    blotches(1).save(path, xmp=content, pnginfo=text, tiffinfo={Base.XMLPacket: content})
    assert read_exif(path)[:2] == (pytest.approx((35.69, 139.69)), datetime(2024, 3, 15, 10, 27))


def test_it_only_fills_the_gaps_in_the_exif(tmp_path):
    said = exif_with(tmp_path, GREENWICH, xmp=packet(f"{TOKYO} {DATED}"))
    assert (said.position, said.taken_at.day) == ((51.5, 0), 15)


def test_a_citys_name_is_a_place(tmp_path):
    places = [("Portland", "Maine", "USA"), ("Tokyo", "Kanto", "Japan"), ("Qqqzzz", "", "")]
    for seed, place in enumerate(places):
        named = 'photoshop:City="{}" photoshop:State="{}" photoshop:Country="{}"'.format(*place)
        blotches(seed).save(tmp_path / f"{seed}.jpg", xmp=packet(f"{DATED} {named}"))
    assert reasons(take(tmp_path)) == [None, None, Reason.NO_CITY]
    cities = [one.city.name for one in take(tmp_path, city=["Paris"])]
    assert cities == ["Portland, ME, US", "Tokyo", "Paris"]
