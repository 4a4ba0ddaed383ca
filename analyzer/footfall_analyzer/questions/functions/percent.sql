(part, whole) -> round(100 * part / nullIf(whole, 0), 1)
