import pytest

from footfall_agent.errors import UsageError
from footfall_analyzer.dashboard import pins
from footfall_analyzer.dashboard.addresses import Address
from footfall_analyzer.dashboard.pins import Pin, read_pins, set_pin


def test_pins_keep_their_order_and_name_no_customer(store):
    page = Address.parse("", "p.event=search&customer=acme&compare=customer%3Dbirch&since=7d&chart=columns")
    first, second, third = Pin.of("trend", page), Pin("unused", ""), Pin("active", "")
    for pin, pinned in [(first, True), (second, True), (third, True), (third, True), (second, False)]:
        set_pin(store, pin, pinned)
    assert read_pins(store) == [Pin("trend", "chart=columns&p.event=search"), third]


def test_the_overview_holds_only_so_many(store, monkeypatch):
    monkeypatch.setattr(pins, "MAX_PINS", 1)
    set_pin(store, Pin("active", ""), True)
    with pytest.raises(UsageError, match="unpin one first"):
        set_pin(store, Pin("unused", ""), True)
