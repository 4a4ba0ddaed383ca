"""Settings from customers' databases. `pulling` reads them, and `views` shows what was stored."""

# Ahead of the engine, which loads the system's C++ runtime. Where Python brings a newer one, sqlite3 would then fail.
import sqlite3  # noqa: F401
