"""Finds each customer's database: as listed, or by pattern on servers."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from footfall_analyzer.databases.addresses import Address
from footfall_analyzer.databases.declared import Database
from footfall_analyzer.databases.dialects import PostgreSQL, SQLite
from footfall_analyzer.databases.failures import PullError
from footfall_analyzer.databases.reading import opened


@dataclass(frozen=True, slots=True)
class Source:
    customer: str
    """Empty for a shared database."""
    address: Address | PullError


@dataclass(frozen=True, slots=True)
class Found:
    sources: list[Source]
    servers: list[Address]
    faults: list[str]
    """What went wrong in searching the servers."""


def find_sources(database: Database, folder: Path, wanted: Callable[[str], bool]) -> Found:
    """A customer who is listed in `urls` is not looked for."""
    places: defaultdict[str, dict[str, Address]] = defaultdict(dict)
    faults = []
    servers = [_parsed(url, folder) for url in database.servers]
    with ThreadPoolExecutor(database.parallel) as pool:
        searches = [pool.submit(_search, database, server) for server in servers]
    for number, search in enumerate(searches, 1):
        try:
            for customer, address in search.result():
                places[customer][str(address)] = address
        except PullError as error:
            faults.append(f"server #{number}: {error}")
    if database.servers and not places and not faults:
        faults.append(f"no database that the account can see fits the pattern {database.pattern!r}")
    addresses = {customer: _only(found) for customer, found in places.items()}
    addresses |= {customer: _parsed(url, folder) for customer, url in database.urls.items()}
    sources = [Source(customer, address) for customer, address in sorted(addresses.items()) if wanted(customer)]
    if database.shared:
        sources.append(Source("", _parsed(database.shared, folder)))
    return Found(sources, [server for server in servers if isinstance(server, Address)], faults)


def _parsed(url: str, folder: Path) -> Address | PullError:
    try:
        return Address.parse(url, folder)
    except PullError as error:
        return error


def _only(found: dict[str, Address]) -> Address | PullError:
    if len(found) > 1:
        return PullError(f"several databases fit ({', '.join(found)}): name the right one in `urls`")
    return next(iter(found.values()))


def _search(database: Database, server: Address | PullError) -> list[tuple[str, Address]]:
    if isinstance(server, PullError):
        raise server
    return [
        (customer, server.of(name)) for name in _names(database, server) if (customer := database.customer_in(name))
    ]


def _names(database: Database, server: Address) -> list[str]:
    if isinstance(server.dialect, SQLite):
        root = Path(server.url.database or "")
        if not root.is_dir():
            raise PullError(f"there is no folder {root}")
        files = root.glob("/".join("*" for _ in (database.pattern or "").split("/")))
        companions = ("-wal", "-shm", "-journal")
        return [
            path.relative_to(root).as_posix() for path in files if path.is_file() and not path.name.endswith(companions)
        ]
    if isinstance(server.dialect, PostgreSQL) and not server.url.database:
        server = server.of("postgres")
    with opened(server, database.seconds) as reader:
        return [name for (name,) in reader.read(server.dialect.listing)[0].rows]
