"""The folder through which spans leave the host. docs/spool.md describes the format.

`writer` runs in the host. `reader` and `chunks` run outside it.
"""
