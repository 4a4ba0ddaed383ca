"""Adds to a chunk the features that were armed but whose modules the host never imported.

The agent learns of a function when its module loads, and the least used code never does. So this runs beside the host,
where its source is. It must not see a chunk from elsewhere, whose paths mean nothing here.
"""

from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import msgspec

from footfall_agent.spool.chunks import Armed, Chunk
from footfall_agent.targets import parse_target
from footfall_analyzer.source.index import Index
from footfall_analyzer.source.outline import Outline, outline


class Unimported:
    """Make one for each pass over the spool. It keeps outlines in the home, so a file is parsed once per change."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "outlines"
        self._indexes: dict[tuple[Path, ...], Index] = {}
        self._features: dict[tuple[Index, str], list[str]] = {}

    def added_to(self, chunk: Chunk) -> Chunk:
        process = chunk.process
        search_path = tuple(Path(process.cwd, entry) for entry in process.path)
        index = self._indexes.setdefault(search_path, Index(search_path, self._outline))
        features: dict[str, list[str]] = {}
        for armed in process.pointcuts:
            if armed.name not in process.features:
                key = index, repr(armed)
                if key not in self._features:
                    self._features[key] = _features(armed, index)
                features |= dict.fromkeys(self._features[key], armed.customers)
        return replace(chunk, process=replace(process, features=features | process.features))

    def _outline(self, path: Path) -> Outline:
        try:
            status = path.stat()
        except OSError:
            return Outline()
        stamp = f"{status.st_mtime_ns} {status.st_size}"
        kept = self._folder / blake2b(bytes(path), digest_size=16).hexdigest()
        with suppress(OSError, msgspec.DecodeError):
            kept_stamp, found = msgspec.msgpack.decode(kept.read_bytes(), type=tuple[str, Outline])
            if kept_stamp == stamp:
                return found
        found = outline(path)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            kept.write_bytes(msgspec.msgpack.encode((stamp, found)))
        return found


def _features(armed: Armed, index: Index) -> list[str]:
    try:
        targets, excludes = (list(map(parse_target, texts)) for texts in (armed.targets, armed.excludes))
    except ValueError:  # The note is damaged, which must not hold up the spans.
        return []
    features = []
    for target in targets:
        for match in index.matches(target, armed.on):
            if "*" not in match.qualname and not any(each.matches(match.module, match.qualname) for each in excludes):
                if armed.name:
                    return [armed.name]
                features.append(str(match))
    return features
