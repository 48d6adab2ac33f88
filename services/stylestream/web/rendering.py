"""The templates, and the wording of numbers in them. Everything that they are given is escaped."""

import re
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from stylestream.alerter.wording import percent
from stylestream.windows import Period, Window


def link(path: str, /, **options: Any) -> str:
    given = {
        name: one for name, one in options.items() if one is not False and one not in (None, "", [])
    }
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def sentence(text: str) -> Markup:
    """A message as the command line has it, with its `commands` set as code."""
    whole = text[:1].upper() + text[1:] + "." * (not text.endswith("."))
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(whole)))


def window_name(start: Any, period: str) -> str:
    return f"{start:%B %Y}" if period == Period.MONTH else str(Window(Period(period), start))


_TEMPLATES = Environment(
    loader=PackageLoader("stylestream.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {
    "link": link,
    "window_name": window_name,
    "window_key": lambda start, period: str(Window(Period(period), start)),
}
_TEMPLATES.filters |= {"percent": percent, "sentence": sentence, "number": "{:,}".format}


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
