-- A name is hashed once for all its rows, and numbers are counted much faster than text.
(c) -> uniqExactIf(cityHash64(c), c != '')
