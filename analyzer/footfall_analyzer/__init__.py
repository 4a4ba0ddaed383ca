"""The store, the sources that fill it and the questions that it answers."""

from contextlib import suppress

# Some builds of sqlite3 need a newer C++ runtime than the one that the engine and numpy bring, so it must load first.
with suppress(ImportError):
    import sqlite3  # noqa: F401
