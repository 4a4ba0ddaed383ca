"""Joins the probes of all the entries that match one function, so that no call is counted twice under one name."""

from footfall_agent.attributes import MAX_CACHED, ancestry, place_of
from footfall_agent.config import Context, Entry, Pointcut
from footfall_agent.index import Match
from footfall_agent.naming import class_named, module_names
from footfall_agent.probes import Probes, Site, close_mark, is_late
from footfall_agent.recorder import Call, Probe, Recorder
from footfall_agent.scopes import Mark
from footfall_agent.targets import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def probe_for(probes: Probes, matches: list[Match], site: Site) -> Probe:
    steps = []
    for entry, families in _merged(sorted(matches, key=_rank), site):
        probe = probes.generate(entry, site)
        steps.append((_name(entry, site), _family(probes.recorder, entry, families, site) if families else None, probe))
    if len(steps) == 1 and not steps[0][1]:
        return steps[0][2]
    return in_turn(probes.recorder, steps)


def in_turn(recorder: Recorder, steps: list[tuple[str, Probe | None, Probe]]) -> Probe:
    """Each step has the name of its span if it makes one, a probe that must answer true first, and its own probe."""
    running, current = recorder.running, recorder.place.get

    def enter(frame: FrameType) -> None:
        outer, calls, recorded = current(), [], []
        try:
            for name, gate, probe in steps:
                admitted = gate(frame) if gate else True
                if gate and frame in running:
                    calls.append(running.pop(frame))
                if admitted and name not in recorded:
                    probe(frame)
                    if frame in running:
                        calls.append(running.pop(frame))
                        recorded += [name] if name else []
        finally:
            if calls:
                running[frame] = (leave, outer, current(), calls)

    def leave(call: Call, result: object, error: bytes) -> None:
        for inner in reversed(call[3]):
            inner[0](inner, result, error)

    return enter


def _name(entry: Entry, site: Site) -> str:
    return entry.feature(site.module, site.qualname) if isinstance(entry, Pointcut) and not entry.into else ""


def _rank(match: Match) -> tuple[float, ...]:
    """Outermost first. Of two pointcuts with one name, the one that keeps more comes first."""
    entry = match[0]
    if isinstance(entry, Pointcut):
        return (1, bool(entry.into), bool(entry.within), -entry.sample, -len(entry.capture) - bool(entry.advice))
    return (2,) if is_late(entry) else (0, isinstance(entry, Context) and bool(entry.user or entry.customer))


def _merged(matches: list[Match], site: Site) -> list[Match]:
    """Pointcuts that would make the same span pool their attributes."""
    merged: dict[object, Match] = {}
    for entry, families in matches:
        if not isinstance(entry, Pointcut) or entry.into:
            merged[entry.entry] = (entry, families)
            continue
        same = (_name(entry, site), entry.when, entry.within, entry.sample, entry.customers, families)
        if same in merged and isinstance(first := merged[same][0], Pointcut):
            entry = first.replace(
                capture=tuple((dict(entry.capture) | dict(first.capture)).items()),
                pseudonymise=first.pseudonymise + entry.pseudonymise,
                advice=first.advice or entry.advice,
                rename=first.rename or entry.rename,
            )
        merged[same] = (entry, families)
    return list(merged.values())


def _family(recorder: Recorder, entry: Entry, families: tuple[Target, ...], site: Site) -> Probe:
    """Answers whether a method runs for one of the named classes, and not on behalf of its own override."""
    running, current, move = recorder.running, recorder.place.get, recorder.place.set
    owner_name, _, method = site.qualname.rpartition(".")
    key = (entry.entry, method)
    known: dict[tuple[str, str, int], bool] = {}

    def descends(kind: type) -> bool:
        """Whether the class has this very method from one of its bases, and a named class among them too."""
        identity = (*place_of(kind), id(kind))
        if identity not in known:
            if len(known) >= MAX_CACHED:
                known.clear()
            bases = [
                (name, qualname) for module, qualname in map(place_of, ancestry(kind)) for name in module_names(module)
            ]
            known[identity] = any(qualname == owner_name for _, qualname in bases) and any(
                target.matches_class(*base) for target in families for base in bases
            )
        return known[identity]

    def admits(frame: FrameType) -> bool:
        subject = frame.f_locals[site.parameters[0]] if site.parameters else None
        if type(subject) is tuple and subject and not frame.f_code.co_argcount:
            subject = subject[0]
        if not (descends(type(subject)) or (issubclass(type(subject), type) and descends(subject))):  # type: ignore[arg-type]
            subject = None  # A static method has only its name to go by.
            owner = class_named(frame.f_globals, owner_name)
            if owner is None or not descends(owner):
                return False
        outer, code = current(), id(frame.f_code)
        above = outer[3].get(key)
        overrides = above.overrides if above and above.is_open else ()
        is_super = bool(overrides) and overrides[0] == id(subject) and code not in overrides
        mark = Mark((*overrides, code) if is_super else (id(subject), code))
        place = (*outer[:3], {**outer[3], key: mark})
        running[frame] = (close_mark, outer, place, mark)
        move(place)
        return not is_super

    return admits
