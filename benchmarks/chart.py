"""Draws how many times faster than its peers Footfall is, from the tables in docs/speed.md."""

import math
import re
import statistics
from collections.abc import Iterator, Mapping

_EVEN, _PER_DOUBLING, _ROW = 470, 55, 30


def _rows(section: str) -> list[list[str]]:
    """The rows of a section's first table."""
    table = re.search(r"^\|[-:|]+\n((?:\|.*\n)+)", section, re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table[1].splitlines()] if table else []


def _number(cell: str) -> float:
    return float(re.findall(r"[\d.]+", cell.replace(",", ""))[0])


def _ratios(sections: Mapping[str, str]) -> Iterator[tuple[str, float]]:
    if agents := [row[2] for row in _rows(sections["agent"]) if row[2] and not row[0].startswith("Footfall")]:
        yield "A span, against the cheapest other agent", min(map(_number, agents))
    for _, _, _, ours, _, polars, filtered, duckdb in _rows(sections["logs"])[:1]:
        lnav = re.findall(r"lnav.*: (\d.*)", sections["logs"])
        peers = dict(
            zip(
                ["Polars, filtered", "DuckDB, filtered", "Polars", "lnav"],
                [filtered, duckdb, polars, *lnav],
                strict=False,
            )
        )
        yield from ((f"Log ingest, against {peer}", _number(theirs) / _number(ours)) for peer, theirs in peers.items())
    if rates := {row[0]: _number(row[2]) for row in _rows(sections["intake"])}:
        ours = max(rate for name, rate in rates.items() if name.startswith("OTLP"))
        for name in (name for name in rates if name.startswith("Peer, ")):
            yield f"OTLP intake, against {name.removeprefix('Peer, ')}", ours / rates[name]
    if questions := [1 / _number(row[3]) for row in _rows(sections["questions"])]:
        for name, pick in {"best": max, "median": statistics.median, "worst": min}.items():
            yield f"The {name} question, against DuckDB", pick(questions)


def draw(sections: Mapping[str, str]) -> str:
    ratios = list(_ratios(sections))
    height = _ROW * (len(ratios) + 2)
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_EVEN}" y="20" text-anchor="middle" font-weight="bold">Times as fast, on a log scale</text>',
    ]
    for number, (label, ratio) in enumerate(ratios, 1):
        y, end = _ROW * number + 8, _EVEN + _PER_DOUBLING * math.log2(ratio)
        colour = "#3b5bdb" if ratio >= 1 else "#c2410c"
        shapes += [
            f'<text x="12" y="{y + 15}">{label}</text>',
            f'<path d="M{_EVEN} {y + 10}H{end:.0f}" stroke-width="20" stroke="{colour}"/>',
            f'<text x="{max(end, _EVEN) + 8:.0f}" y="{y + 15}">{ratio:.1f}</text>',
        ]
    shapes.append(f'<path d="M{_EVEN} {_ROW}V{height - 16}" stroke="gray"/>')
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 {height}" font-family="sans-serif" font-size="14">'
    )
    return "\n".join([opening, *shapes, "</svg>", ""])
