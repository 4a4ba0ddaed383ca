"""Each key of a pointcut, in a real process."""

import pytest

from tests.agent.hosting import EVERYTHING

WORK = "def work(value): return value"
CAPTURE = EVERYTHING + 'capture = { value = "value" }\n'


def test_values_are_kept_by_kind_and_no_code_of_the_hosts_runs(host):
    main = """
        import datetime, decimal, enum, http, uuid
        class Colour(enum.StrEnum): RED = "r"
        class Loud(type):
            def __getattribute__(cls, name): print(name); return super().__getattribute__(name)
        class Lazy(metaclass=Loud):
            def __getattribute__(self, name): print(name)
        class Text(str):
            def __str__(self): print("str")
        for value in ("é\\ud800", -3, 1.5, True, None, Colour.RED, uuid.UUID(int=1), datetime.date(2026, 3, 2),
                      datetime.datetime(2026, 3, 2, 9), decimal.Decimal("1.10"), Text("sub"), b"x", [1], Lazy(),
                      "x" * 900, http.HTTPStatus.NOT_FOUND):
            app.work(value)
    """
    assert host.run_unchanged(WORK, main, CAPTURE) == ""
    assert [attributes.get("value") for attributes in host.attributes()] == [
        *("é?", "-3", "1.5", "true", None, "RED", "00000000-0000-0000-0000-000000000001", "2026-03-02"),
        *("2026-03-02T09:00:00", "1.10", "sub", "bytes", "list", "Lazy", "x" * 256, "404"),
    ]


def test_addresses_are_masked_unless_the_attribute_is_safe(host):
    pointcuts = f'[agent]\nsafe = "version"\n{EVERYTHING}capture = {{ text = "value", version = "value" }}'
    host.run(pointcuts, WORK, "app.work('1.2.3.4'); app.work('1.2.3.4'); app.work('to bo@example.org')")
    assert host.attributes()[:2] == [{"text": "<ip>", "version": "1.2.3.4"}] * 2
    assert host.attributes()[2]["text"] == "to <email>"


def test_a_capture_sees_entry_values_and_fails_alone(host):
    captures = """
        [pointcut.capture]
        first = "rest[0]"
        same = "result == value"
        broken = "value.missing"
        absent = "no_such_parameter"
        either = ["options['a']", "options['b']", "'neither'"]
    """
    app = "def work(value, *rest, **options):\n before, value = value, 0\n return 1 / before"
    host.run(EVERYTHING + captures, app, "app.work(1, 2, a='', b=5)\napp.work(0, 3)", status=1)
    assert host.attributes() == [{"first": "2", "same": "true", "either": "5"}, {"first": "3", "either": "neither"}]
    assert host.losses() == {"capture.broken raised AttributeError": 2, "capture.absent raised NameError": 2}


@pytest.mark.parametrize(("when", "kept"), [("value > 1", ["2"]), ("result == 1", ["1"])])
def test_when_chooses_by_arguments_or_by_result(host, when, kept):
    host.run(f'{CAPTURE}when = "{when}"', WORK, "for value in (1, 2, None): app.work(value)")
    assert [attributes["value"] for attributes in host.attributes()] == kept


def test_within_holds_in_the_running_task_alone_and_is_not_thinned_by_sampling(host):
    pointcuts = """
        [[pointcut]]
        name = "report"
        target = "app:report"
        sample = 0.5
        [[pointcut]]
        target = "app:render"
        within = "report"
    """
    app = """
        import asyncio
        def render(): pass
        async def later(): await asyncio.sleep(0.001); render()
        async def report():
            await later()
            return asyncio.create_task(later())
    """
    main = """
        import asyncio
        async def main():
            outliving = await asyncio.gather(*(app.report() for _ in range(400)))
            await asyncio.gather(*outliving, app.report(), app.later())
        asyncio.run(main())
    """
    host.run(pointcuts, app, main)
    assert host.counts()["app:render"] == 401
    assert 130 < host.counts()["report"] < 270
    assert {span.weight for span in host.spans("report")} == {2}


def test_customers_limit_a_pointcut_and_what_it_is_said_to_measure(host):
    pointcuts = f'{EVERYTHING}customers = ["acme"]\n[[context]]\ntarget = "app:work"\ncustomer = "value"'
    host.run(pointcuts, WORK, "app.work('acme'); app.work('zeta')")
    assert host.actors("app:work") == [("", "acme")]
    assert host.chunks()[0].process.features == {"app:work": ["acme"]}


def test_subclasses_match_anywhere_and_super_counts_once(host):
    app = """
        class Card:
            def save(self, again=0):
                if again: self.save(again - 1)
            @classmethod
            def make(cls): pass
            @staticmethod
            def check(): pass
        class Other:
            def save(self, card=None):
                if card: card.save()
    """
    main = """
        class Incident(app.Card):
            def save(self, again=0): super().save(again)
            @classmethod
            def make(cls): super().make()
            @staticmethod
            def check(): pass
        class Audited:
            def save(self): getattr(super(), "save", int)()
        class Booking(Audited, app.Card): pass
        class Stranger:
            def save(self): pass
            @staticmethod
            def check(): pass
        Incident().save(1); Incident.make(); Incident.check(); Booking().save(); app.Other().save(app.Card())
        Audited().save(); Stranger().save(); Stranger.check(); Stranger.save(app.Card())
    """
    host.run('[[pointcut]]\ntarget = "app:Card+.*"', app, main)
    assert host.counts() == {
        "main:Incident.save": 2,
        "main:Incident.make": 1,
        "main:Incident.check": 1,
        "main:Audited.save": 1,
        "app:Card.save": 1,
    }
    assert host.features() == {"app:Card.save", "app:Card.make", "app:Card.check"}


def test_overlapping_pointcuts_give_one_span_for_each_name(host):
    pointcuts = f'{EVERYTHING}{CAPTURE}{EVERYTHING}when = "value == 1"\n{EVERYTHING}name = "other"'
    host.run(pointcuts, WORK, "app.work(1)")
    assert host.counts() == {"app:work": 1, "other": 1}
    assert host.attributes("app:work") == [{"value": "1"}]


def test_advice_is_private_unrecorded_and_harmless(host):
    advice = """
        import app, cmath, sys
        def describe(arguments):
            app.work(cmath.sqrt(1))
            if arguments["value"] == "exit": sys.exit(3)
            return {"caller": arguments["value"], "note": "from 10.0.0.1", "api_token": "x"}
    """
    host.project.write("extra.py", advice)
    pointcuts = f'{EVERYTHING}advice = "extra:describe"\npseudonymise = ["caller"]\n'
    host.run(
        pointcuts + '[[pointcut]]\ntarget = "cmath:sqrt"\non = "call"',
        WORK,
        "import cmath; app.work('bo'); app.work('exit')",
    )
    assert [(span.attributes, span.people) for span in host.spans()] == [
        ({"note": "from <ip>"}, {"caller": host.person("bo")}),
        ({}, {}),
    ]
    assert host.losses() == {"advice raised SystemExit": 1, "advice gave an attribute named like a secret": 1}


def test_an_attribute_named_for_the_user_is_hashed_unasked(host):
    host.project.write("extra.py", "def describe(arguments): return {'username': arguments['value']}")
    host.run(f'{EVERYTHING}capture = {{ user = "value" }}\nadvice = "extra:describe"', WORK, "app.work('bo')")
    (span,) = host.spans()
    assert (span.attributes, span.people) == ({}, {"user": host.person("bo"), "username": host.person("bo")})


def test_advice_that_cannot_be_imported_is_tried_once(host):
    host.project.write("extra.py", "print('loading'); raise KeyError")
    done = host.run(f'{EVERYTHING}advice = "extra:describe"', WORK, "app.work(1); app.work(2)")
    assert done.stdout == "loading\n"
    assert (len(host.spans()), host.losses().total()) == (2, 2)


def test_a_wrapped_function_prints_as_itself(host):
    pointcuts = '[[pointcut]]\non = "call"\ntarget = "cmath:sqrt"\n'
    assert host.run_unchanged("import cmath", "print([app.cmath.sqrt])", pointcuts) == "[<built-in function sqrt>]\n"


def test_call_pointcuts_wrap_what_has_no_body_and_leave_it_working(host):
    pointcuts = """
        [[pointcut]]
        on = "call"
        target = ["app:*", "app:Shop.*", "main:local"]
        capture = { key = "key" }
        [[pointcut]]
        on = "call"
        target = ["cmath:sqrt", "os:getppid", "app:Shop", "datetime:date.today"]
    """
    app = """
        import functools
        from json import dumps
        @functools.cache
        def lookup(key=5): return 1 / key
        class Shop:
            def __call__(self, key): return key
            @functools.cache
            def price(self, key): return key
            @classmethod
            def open(cls, key): return cls.__name__
        shop = Shop()
    """
    main = """
        import copy, datetime, functools, os, pickle
        from cmath import sqrt
        @functools.cache
        def local(key): pass
        print(app.lookup(), app.lookup(), app.lookup.cache_info())
        print(app.shop("a"), app.shop.price("b"), app.Shop.open("c"))
        print(sqrt(4), os.getppid() > 0, local("d"), app.dumps(1), isinstance(app.shop, app.Shop))
        print([pickle.loads(pickle.dumps(f)) is copy.deepcopy(f) is f for f in (sqrt, app.lookup)])
        app.lookup(0)
    """
    assert "ZeroDivisionError" in host.run_unchanged(app, main, pointcuts)
    assert [(span.name, span.attributes.get("key"), span.error) for span in host.spans()] == [
        *[("app:lookup", "5", "")] * 2,
        ("app:shop", "a", ""),
        ("app:Shop.price", "b", ""),
        ("app:Shop.open", "c", ""),
        ("cmath:sqrt", None, ""),
        ("os:getppid", None, ""),
        ("main:local", "d", ""),
        ("app:lookup", "0", "ZeroDivisionError"),
    ]
    assert host.losses().total() == 2


def test_a_target_that_matches_nothing_is_not_measured(host):
    host.run('[[pointcut]]\nname = "typo"\ntarget = "app:wrok"\n' + EVERYTHING, WORK, "")
    assert host.features() == {"app:work"}


def test_the_standard_library_can_be_observed_whole(host):
    main = """
        import asyncio, json, logging
        logging.warning(json.dumps(asyncio.run(asyncio.to_thread(app.work, "a@example.org"))))
    """
    host.run_unchanged(
        WORK, main, '[[pointcut]]\ntarget = "**:**"\ncapture = { value = "value" }\n[[context]]\ntarget = "app:*"'
    )
    assert host.counts()["json:dumps"] == 1
