"""Footfall from Python.

import footfall
footfall.ask("adoption", since="30d").result.records()
footfall.sql("SELECT name, count() FROM events GROUP BY name").rows
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from footfall.api import ask, questions, sql

__all__ = ["ask", "questions", "sql"]


def __getattr__(name: str) -> object:
    # The command imports this package too, and `footfall run` must not wait for the engine.
    if name not in __all__:
        raise AttributeError(name)
    from footfall import api

    return getattr(api, name)
