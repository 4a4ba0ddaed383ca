"""JSON Schemas for both configuration files, derived from what validates them."""

import json
import sys
from pathlib import Path
from typing import Any

import msgspec

from footfall.sections import SECTIONS
from footfall_agent.keys import KEYS, Key

type Schema = dict[str, Any]

_TEXT = {"type": "string", "minLength": 1}


def schemas() -> dict[str, str]:
    """The text of each schema, by its file name."""
    tables = {"pointcuts": _pointcuts(), "footfall": _footfall()}
    start = {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "additionalProperties": False}
    return {
        f"{name}.schema.json": json.dumps({**start, "title": f"{name}.toml", **schema}, indent=2) + "\n"
        for name, schema in tables.items()
    }


def write_schemas(folder: Path) -> None:
    for name, text in schemas().items():
        (folder / name).write_text(text, encoding="utf-8")


def _footfall() -> Schema:
    parts, definitions = msgspec.json.schema_components([section.type for section in SECTIONS])
    return {"properties": {s.key: part for s, part in zip(SECTIONS, parts, strict=True)}, "$defs": definitions}


def _pointcuts() -> Schema:
    tables = {name: _table(keys) for name, keys in KEYS.items()}
    lists = {name: {"type": "array", "items": table} for name, table in tables.items() if name != "agent"}
    return {"properties": tables | lists}


def _table(keys: dict[str, Key]) -> Schema:
    return {
        "type": "object",
        "properties": {name: {"description": key.help, **_value(key)} for name, key in keys.items()},
        "required": [name for name, key in keys.items() if key.required],
        "additionalProperties": False,
    }


def _value(key: Key) -> Schema:
    text = {"enum": list(key.choices)} if key.choices else _TEXT
    texts = {"anyOf": [text, {"type": "array", "items": text}]}
    kinds: dict[str, Schema] = {
        "text": text,
        "texts": texts,
        "number": {"type": "number", "exclusiveMinimum": 0, "maximum": key.maximum},
        "table": {"type": "object", "additionalProperties": texts},
    }
    return kinds[key.kind]


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
