"""Each question's rows, worked out in plain Python from the simulation's record of one segment."""

from collections import Counter, defaultdict
from datetime import timedelta
from zoneinfo import ZoneInfo

from tests.analyzer.questions.simulation import BOUGHT, MEASURED, RECORD, SETTINGS

ZONE = ZoneInfo("America/New_York")
CASES = {}


class Segment(list):
    """The actions of one segment, with those of the whole scope and the period's end."""

    def __init__(self, actions, scope, until):
        super().__init__(actions)
        self.scope, self.until = scope, until


def case(question, columns, **parameters):
    def register(figures):
        CASES[figures.__name__] = (question, columns.split(), parameters, figures)
        return figures

    return register


def grouped(actions, key):
    groups = defaultdict(list)
    for action in actions:
        groups[key(action)].append(action)
    return groups


def named(actions, *names):
    return [action for action in actions if action.name in names]


def by_person(actions):
    return grouped((action for action in actions if action.person), lambda action: action.person)


def users(actions):
    return len(by_person(actions))


def customers(actions):
    return len({action.customer for action in actions})


def percent(part, whole):
    return round(100 * part / whole, 1) if whole else None


def day(action):
    return action.time.astimezone(ZONE).date()


def week(action):
    return day(action) - timedelta(days=day(action).weekday())


def folded(actions, value, kept=()):
    """Actions by value, with the values that fewer than three share under (other)."""
    shown = defaultdict(list)
    for key, those in grouped(actions, value).items():
        shared = users(those) >= 3 or customers([each for each in those if not each.user]) >= 3
        shown[key if shared or key in kept else "(other)"] += those
    return shown


@case("adoption", "feature customers users calls users_percent")
def adoption(actions):
    for name, those in grouped(actions, lambda action: action.name).items():
        yield name, customers(those), users(those), len(those), percent(users(those), users(actions))


@case("unused", "feature")
def unused(actions):
    return [(name,) for name in MEASURED if not named(actions, name)]


@case("active", "period users customers")
def active_by_day(actions):
    return [(at, users(those), customers(those)) for at, those in grouped(actions, day).items()]


@case("active", "period users customers", period="month")
def active_by_month(actions):
    months = grouped(actions, lambda action: day(action).replace(day=1))
    return [(at, users(those), customers(those)) for at, those in months.items()]


@case("totals", "users customers features calls")
def totals(actions):
    yield users(actions), customers(actions), len({action.name for action in actions}), len(actions)


@case("feature", "users active_users customers calls last_used", event="report.run")
def feature(actions):
    those = named(actions, "report.run")
    yield users(those), users(actions), customers(those), len(those), max(map(day, those), default=None)


@case("trend", "period users customers calls", event="search")
def trend(actions):
    weeks = grouped(named(actions, "search"), week)
    return [(at, users(those), customers(those), len(those)) for at, those in weeks.items()]


@case("uptake", "period new_users new_customers users_so_far customers_so_far", event="card.new")
def uptake(actions):
    those = named(actions, "card.new")
    firsts = grouped(those, lambda action: (action.customer, action.user))
    for at in {week(first) for first, *_ in firsts.values()}:
        before, so_far = [each for each in those if week(each) < at], [each for each in those if week(each) <= at]
        new = users(so_far) - users(before), customers(so_far) - customers(before)
        yield at, *new, users(so_far), customers(so_far)


@case("who-would-miss", "customer users active_users calls", events="report.run,export")
def who_would_miss(actions):
    for customer, everything in grouped(actions, lambda action: action.customer).items():
        if those := named(everything, "report.run"):
            yield customer, users(those), users(everything), len(those)


@case("bought-unused", "customer module status")
def bought_unused(actions):
    for customer, those in grouped(actions, lambda action: action.customer).items():
        for module in BOUGHT[customer]:
            if not any(action.name.startswith(module.rstrip("s")) for action in those):
                yield customer, module, "not measured" if module == "kiosk" else "unused"


@case("breakdown", "value customers users calls calls_percent", event="search", attribute="query")
def breakdown(actions):
    searches = named(actions, "search")
    for value, those in folded(searches, lambda each: each.attributes.get("query", "(none)"), ["(none)"]).items():
        yield value, customers(those), users(those), len(those), percent(len(those), len(searches))


@case("search-success", "term users searches found_percent")
def search_success(actions):
    terms = folded(named(actions, "search"), lambda each: each.attributes.get("query", "(none)"), ["(none)"])
    for term, those in terms.items():
        hits = [int(each.attributes["hits"]) for each in those if each.attributes]
        yield term, users(those), len(those), percent(sum(map(bool, hits)), len(hits))


@case("combinations", "event value users calls", attribute="browser", second="width")
def combinations(actions):
    pairs = folded(named(actions, "page.view"), lambda each: "{browser} / {width}".format(**each.attributes))
    return [("(any)", value, users(those), len(those)) for value, those in pairs.items()]


@case("combinations", "event value calls", attribute="kind", events="card.new,card.save")
def combinations_by_event(actions):
    for name in ("card.new", "card.save"):
        for kind, those in folded(named(actions, name), lambda each: each.attributes["kind"]).items():
            yield name, kind, len(those)


@case("histogram", "range users calls", event="page.view", attribute="width", step="250")
def histogram(actions):
    def step(action):
        low = int(action.attributes["width"]) // 250 * 250
        return f"{low} to <{low + 250}"

    return [(name, users(those), len(those)) for name, those in folded(named(actions, "page.view"), step).items()]


@case("variety", "distinct_values users commonest_percent users_with_several", event="page.view", attribute="width")
def variety(actions):
    views = named(actions, "page.view")
    widths = grouped(views, lambda action: action.attributes["width"])
    several = sum(len({each.attributes["width"] for each in own}) > 1 for own in by_person(views).values())
    yield len(widths), users(views), percent(max(map(users, widths.values())), users(views)), several


@case("share", "calls_percent calls users all_users", attribute="by", value="key")
def share(actions):
    known = [action for action in actions if "by" in action.attributes]
    keyed = [action for action in known if action.attributes["by"] == "key"]
    yield percent(len(keyed), len(known)), len(keyed), users(keyed), users(known)


@case("errors", "feature error users customers errors")
def errors(actions):
    kinds = grouped((action for action in actions if action.error), lambda action: (action.name, action.error))
    return [(*kind, users(those), customers(those), len(those)) for kind, those in kinds.items()]


@case("per-minute", "period label events visitors", attribute="page", last="400d")
def per_minute(actions):
    for page, views in folded(named(actions, "page.view"), lambda action: action.attributes["page"]).items():
        for minute, those in grouped(views, lambda action: action.time.replace(second=0, microsecond=0)).items():
            yield minute, page, len(those), users(those)


@case("funnel", "number step users", steps="search,card.open,card.open,card.save", window="15m")
def funnel(actions):
    steps = ["search", "card.open", "card.open", "card.save"]

    def taken_from(own, start):
        taken = 0
        for action in own[start:]:
            in_time = action.time - own[start].time <= timedelta(minutes=15)
            taken += taken < len(steps) and action.name == steps[taken] and in_time
        return taken

    depths = [max(taken_from(own, start) for start in range(len(own))) for own in by_person(actions).values()]
    return [(number, step, sum(depth >= number for depth in depths)) for number, step in enumerate(steps, 1)]


def _paths(actions, before):
    paths = Counter()
    for own in by_person(actions).values():
        if searches := named(own, "search"):
            place = own.index(searches[-1])
            outward = own[place::-1] if before else own[place:]
            near = [each.name for each in outward if abs(each.time - own[place].time) <= timedelta(minutes=30)]
            path = [*near, "(start)" if before else "(end)"][:3]
            paths[" > ".join(path[::-1] if before else path)] += 1
    return paths.items()


@case("paths", "path users", event="search", limit="1000")
def paths_after(actions):
    return _paths(actions, before=False)


@case("paths", "path users", event="search", limit="1000", direction="before")
def paths_before(actions):
    return _paths(actions, before=True)


@case("routes", "route users preferred_by calls", events="card.open,search,export")
def routes(actions):
    names = ["card.open", "search", "export"]
    for name in names:
        others = [other for other in names if other != name]
        fans = sum(
            all(len(named(own, name)) > len(named(own, other)) for other in others)
            for own in by_person(actions).values()
        )
        yield name, users(named(actions, name)), fans, len(named(actions, name))


@case("routes", "route users preferred_by calls", events="search", attribute="query")
def routes_by_attribute(actions):
    searches = [action for action in named(actions, "search") if action.attributes]
    favourites = Counter()
    for own in by_person(searches).values():
        (term, most), *others = Counter(action.attributes["query"] for action in own).most_common()
        favourites[term] += all(times < most for _, times in others)
    for route, those in folded(searches, lambda action: action.attributes["query"]).items():
        yield (
            route,
            users(those),
            sum(map(favourites.__getitem__, {each.attributes["query"] for each in those})),
            len(those),
        )


def _retention(actions, end):
    cohorts = grouped(by_person(actions).values(), lambda own: week(own[0]))
    for cohort, members in cohorts.items():
        for after in range((end - cohort).days // 7 + 1):
            back = sum(cohort + timedelta(weeks=after) in map(week, own) for own in members)
            yield cohort, after, back, len(members)


@case("retention", "cohort after users cohort_users")
def retention(actions):
    return _retention(actions, week(actions.scope[-1]))


@case("retention", "cohort after users cohort_users", event="report.run")
def retention_of_a_feature(actions):
    return _retention(named(actions, "report.run"), week(actions.scope[-1]))


@case("fading", "customer status users_before users calls_before calls", window="30d")
def fading(actions):
    end, stretch = actions.until or RECORD[-1].time + timedelta(microseconds=1), timedelta(days=30)
    for customer in {action.customer for action in actions}:
        own = [action for action in RECORD if action.customer == customer]
        before, now = ([each for each in own if at - stretch <= each.time < at] for at in (end - stretch, end))
        change = percent(users(now) - users(before), users(before))
        status = "fading" if change <= -30 else "growing" if change >= 30 else "steady"
        yield customer, status, users(before), users(now), len(before), len(now)


@case("setting-effect", "value active_users users calls_per_user", name="compact", event="report.run")
def setting_effect(actions):
    pulled = [own for own in by_person(actions).values() if own[0].customer in SETTINGS and not actions.until]
    for value, members in grouped(pulled, lambda own: SETTINGS[own[0].customer].get(own[0].user, "(default)")).items():
        calls = [len(named(own, "report.run")) for own in members]
        yield value, len(members), sum(map(bool, calls)), round(sum(calls) / len(calls), 2)
