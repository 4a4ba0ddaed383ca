"""Keeps the directory in the store, as views. Stored rows never change, so an edit applies to all history at once."""

from datetime import timedelta
from functools import lru_cache
from string import Template

import msgspec

from footfall_agent.pseudonyms import person
from footfall_analyzer.config import Config, duration
from footfall_analyzer.customers.directory import Directory
from footfall_analyzer.customers.sections import Feature
from footfall_analyzer.literals import literal
from footfall_analyzer.sqlfiles import sql_beside
from footfall_analyzer.store import Store


def define_customers(store: Store, config: Config) -> None:
    directory = Directory.from_config(config, lambda name: person(store.key, name))
    claimed = [name for feature in directory.features for name in feature.names]
    selects = [
        _rows(directory, f"name NOT IN {literal(claimed)}" if claimed else "true"),
        *(_feature(directory, feature) for feature in directory.features),
    ]
    store.define_view("counted_rows", "\nUNION ALL\n".join(f"SELECT * FROM (\n{select})" for select in selects))
    store.define_view("definitions", f"SELECT {literal(msgspec.json.encode(directory).decode())} AS document")


def read_directory(store: Store) -> Directory:
    return _decoded(store.query("SELECT document FROM definitions").rows[0][0])


@lru_cache(maxsize=1)
def _decoded(document: str) -> Directory:
    return msgspec.json.decode(document, type=Directory)


def _rows(directory: Directory, names: str) -> str:
    return Template(sql_beside(__file__, "rows")).substitute(
        customer=directory.canonical_sql("customer"), counted=directory.counted_sql("customer", "person"), names=names
    )


def _feature(directory: Directory, feature: Feature) -> str:
    return Template(sql_beside(__file__, "feature")).substitute(
        rows=_rows(directory, f"name IN {literal(feature.names)}"),
        name=literal(feature.name),
        sources=literal(feature.sources),
        within_ms=duration(feature.within) // timedelta(milliseconds=1),
    )
