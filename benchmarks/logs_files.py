"""Writes simulated log files, and the footfall.toml that reads them."""

import gzip
import os
import random
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

_LOG = '[[log]]\nname = "app"\npaths = ["logs/{customer}/*"]\ntimezone = "Europe/Amsterdam"\n'
_TEXT = r"""
pattern = '^(?P<timestamp>\S+ \S+) (?P<level>\w+) +\[(?P<user>[^\]]*)\] (?P<logger>\S+) - (?P<message>.*)$'
timestamp = "%Y-%m-%d %H:%M:%S,%f"
"""
_TEXT_LINE = "YYYY-MM-DD {0},{1:03} INFO  [{2}] ui.Tabs - {3}\n"
_JSON_LINE = (
    '{{"timestamp": "YYYY-MM-DDT{0}.{1:03}", "level": "info", "user": "{2}", "logger": "ui.Tabs", "event": "{3}"}}\n'
)
_FRAMES = [f"\tat com.example.cards.Layer{depth}.handle(Layer{depth}.java:{depth * 37})\n" for depth in range(20)]
_VERBS = ["opened", "closed", "searched", "saved", "printed", "shared", "moved", "pinned", "merged", "exported"]
_NOUNS = ["tab", "card", "report", "filter", "article"]
_NOISE = [
    "cache refreshed in {} ms for region eu-west",
    "request {} finished with status 200 OK",
    "heartbeat {} sent to the coordinator",
]


@dataclass(frozen=True)
class Case:
    name: str
    files: int
    lines: int
    share: float = 0.1
    rules: int = 5
    accented: float = 0.0
    traced: float = 0.0
    compressed: bool = False
    json: bool = False


CASES = {
    "usual": Case("a tenth of the lines are events", 63, 250_000),
    "dense": Case("every line is an event", 8, 250_000, share=1.0),
    "rules": Case("50 rules", 16, 250_000, rules=50),
    "tiny": Case("5,000 tiny files", 5000, 40),
    "single": Case("one file", 1, 4_000_000),
    "accented": Case("a tenth of the names are not ASCII", 16, 250_000, accented=0.1),
    "gzip": Case("gzip", 16, 250_000, compressed=True),
    "json": Case("JSON Lines", 16, 250_000, json=True),
    "traces": Case("half of the lines are stack traces", 16, 250_000, traced=0.05),
}


def write_logs(folder: Path, case: Case, scale: float) -> int:
    """Each customer's files are one day's lines under different dates. Returns how many lines there are."""
    chance = random.Random(1)
    files = max(round(case.files * scale), 1)
    count = round(case.files * case.lines * scale / files)
    actions = [f"{verb} {noun}" for noun in _NOUNS for verb in _VERBS][: case.rules]
    users = [f"{'zoë' if chance.random() < case.accented else 'user'}{number}" for number in range(500)]
    lines = list[str]()
    while len(lines) < count:
        seconds, millis = divmod(len(lines) * 86_400_000 // count, 1000)
        text = f"{chance.choice(actions)} {{}}" if chance.random() < case.share else chance.choice(_NOISE)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        fields = clock, millis, chance.choice(users), text.format(chance.randrange(100_000))
        lines.append((_JSON_LINE if case.json else _TEXT_LINE).format(*fields))
        lines += _FRAMES * (chance.random() < case.traced)
    template = "".join(lines[:count]).encode()
    for number in range(files):
        day = date(2026, 3, 20) + timedelta(days=number // 9)
        path = folder / "logs" / f"customer{number % 9}" / f"app.log.{day}{'.gz' * case.compressed}"
        path.parent.mkdir(parents=True, exist_ok=True)
        # The logger differs too, since lnav skips a file that repeats another.
        content = template.replace(b"YYYY-MM-DD", str(day).encode()).replace(b"ui.Tabs", b"ui.Tab%d" % (number % 9))
        path.write_bytes(gzip.compress(content, 1) if case.compressed else content)
    rules = (f"[[log.event]]\nname = '{action}'\npattern = '^{action} (?P<id>\\d+)$'\n" for action in actions)
    (folder / "footfall.toml").write_text(_LOG + ('format = "json"\n' if case.json else _TEXT) + "".join(rules))
    os.sync()
    return files * count
