(id) -> uniqExactIf(id, id != 0)
