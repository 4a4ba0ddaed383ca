"""The style sheet and the scripts, and the policy that lets a browser run only those."""

import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files

_FILES = {
    "dashboard.css": (__package__, "static/dashboard.css", "text/css"),
    "dashboard.js": (__package__, "static/dashboard.js", "text/javascript"),
    "charts.js": (__package__, "static/charts.js", "text/javascript"),
    "icon.svg": (__package__, "static/icon.svg", "image/svg+xml"),
    "plotly.js": ("plotly", "package_data/plotly.min.js", "text/javascript"),
}
NAMES = _FILES.keys()


@dataclass(frozen=True, slots=True)
class Asset:
    text: str
    media_type: str
    url: str
    """It changes with the text, so a browser can keep the file for good."""


@cache
def asset(name: str) -> Asset:
    package, path, media_type = _FILES[name]
    text = files(package).joinpath(path).read_text(encoding="utf-8")
    return Asset(text, media_type, f"/static/{name}?v={sha256(text.encode()).hexdigest()[:12]}")


@cache
def map_style_ids() -> list[str]:
    """Plotly adds styles for its maps, which the policy refuses aloud, unless elements with these ids exist."""
    return re.findall(r'getElementById\("([0-9a-f]{64})"\)', asset("plotly.js").text)


def hashed(*texts: str) -> str:
    return " ".join(f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" for text in texts)


def policy(scripts: str, styles: str, *more: str) -> str:
    """Plotly fills an empty style element through the DOM, and exports a chart by way of a blob."""
    return "; ".join(
        [
            "default-src 'none'",
            f"script-src {scripts}",
            f"style-src {styles} {hashed('')}",
            "img-src 'self' blob: data:",
            "base-uri 'none'",
            *more,
        ]
    )
