-- Whether an event was measured in a place: a customer or a segment. `watching` lists (feature, for all, places).
-- A source that does not say what it watches is taken to watch everybody, once it has sent the event.
(watching, event_name, place, was_sent) -> if(
    has(watching.1, event_name),
    arrayExists(watch -> watch.1 = event_name AND (watch.2 OR has(watch.3, place)), watching),
    was_sent
)
