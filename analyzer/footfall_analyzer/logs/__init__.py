"""Log files become events, exactly once.

`files` lists them, `identity` finds the stream that each one continues, `pieces` cuts it into whole records,
`parsing` finds the events, `writing` stores them, and `ingest` drives it all.
"""
