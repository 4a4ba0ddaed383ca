"""Generates a probe: the code that runs as one function starts and ends, with only the lines that its entry needs.

A pointcut with one capture becomes, in outline:

    def enter(frame):
        outer = current()
        field_0 = encode_0(frame.f_locals["query"])
        place = (span := next(ids), outer[1] or span, outer[2], outer[3])
        running[frame] = (leave, outer, place, clock(), field_0)
        move(place)

    def leave(call, result, error):
        _, outer, place, start, field_0 = call
        out.append(pack(start, clock(), ...) + place[2].who + error + DESCRIPTION + field_0 + END)

The globals are Recorder.names. Text from pointcuts.toml gets in only as a constant or as a checked expression.
"""

from footfall_agent.config import Alternatives, Context, Entry, Pointcut
from footfall_agent.expressions import ARGUMENT
from footfall_agent.faults import GENERATED
from footfall_agent.recorder import Call, Probe, Recorder, description
from footfall_agent.spool.layout import encoded
from footfall_agent.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import FrameType


class Site(Value):
    """A matched function. `variables` are its parameters and what it closes over, and `read` finds their values."""

    module: str
    qualname: str
    origin: str
    parameters: tuple[str, ...]
    variables: frozenset[str]
    read: Callable[[FrameType], Mapping[str, object]] | None = None


def is_late(entry: Entry) -> bool:
    """Whether this is a context that knows who is acting only when its call has returned."""
    return isinstance(entry, Context) and any(expression.uses_result for _, expression in entry.expressions())


class Probes:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        config = recorder.config
        self.marked = {name for pointcut in config.pointcuts for name in (pointcut.within, pointcut.into)}
        self.added_to = {pointcut.into for pointcut in config.pointcuts}
        self.late = [context for context in config.contexts if is_late(context)]
        self._builders: dict[str, Callable[..., Probe]] = {}

    def generate(self, entry: Entry, site: Site) -> Probe:
        draft = _Draft(self, entry, site)
        if isinstance(entry, Context):
            (draft.late_context if is_late(entry) else draft.context)(entry)
        elif isinstance(entry, Pointcut):
            (draft.addition if entry.into else draft.span)(entry)
        source = draft.source()
        if source not in self._builders:  # Functions that one wildcard matches differ only in their constants.
            made: dict[str, Callable[..., Probe]] = {}
            exec(compile(source, GENERATED, "exec"), self.recorder.names, made)
            self._builders[source] = made["build"]
        return self._builders[source](**draft.constants)


class _Draft:
    """The lines of `enter` and `leave`. `kept` names the variables that pass from one to the other."""

    def __init__(self, probes: Probes, entry: Entry, site: Site) -> None:
        self._probes = probes
        self._entry = entry
        self._site = site
        self._feature = entry.feature(site.module, site.qualname) if isinstance(entry, Pointcut) else entry.entry
        self.constants: dict[str, object] = {"FEATURE": self._feature}
        self._enter: list[str] = []
        self._leave: list[str] = []
        # An argument is held until the end only if an expression needs it then.
        self._kept = [ARGUMENT + name for name in self._variables(late_only=not is_late(entry))]

    def source(self) -> str:
        kept = "".join(f", {name}" for name in self._kept)
        enter = [*self._enter, f"running[frame] = (leave, outer, place{kept})", "move(place)"]
        leave = [f"_, outer, place{kept} = call", *self._leave]
        body = [*_block("def enter(frame):", enter), *_block("def leave(call, result, error):", leave), "return enter"]
        return "\n".join(_block(f"def build({', '.join(self.constants)}):", body))

    def context(self, context: Context) -> None:
        self.constants["REQUEST"] = not context.user and not context.customer
        self._enter += [*self._arguments(), *self._condition(late=False), "outer = current()", "scope = outer[2]"]
        self._enter += [
            *self._identity(context, "scope.person"),
            *([] if self.constants["REQUEST"] else ["if scope is not ROOT: scope.offer(person, customer, ROOT)"]),
            "scope = Scope(person, customer or scope.customer, None if scope is ROOT else scope, REQUEST)",
            "place = (outer[0], outer[1], scope, outer[3])",
        ]
        self._leave += ["place[2].end(ROOT)"]

    def late_context(self, context: Context) -> None:
        self._enter += [*self._arguments(), *self._condition(late=False), "place = outer = current()"]
        self._leave += ["if result is NO_RESULT: return", *self._condition(late=True), *self._identity(context, "None")]
        self._leave += ["recorder.learn(outer[2], person, customer, FEATURE)"]

    def addition(self, pointcut: Pointcut) -> None:
        self._enter += ["place = outer = current()", *self._inside("INTO", pointcut.into, "host")]
        self._enter += [*self._filters(pointcut), *self._arguments(), *self._condition(late=False)]
        self._leave += self._condition(late=True)
        self._kept.append("host")
        fields = self._captures(pointcut)
        addition = f"host.attributes += {' + '.join(fields) or repr(b'')}"
        if self._leave:
            self._leave += [addition]
        else:
            self._enter += [addition, "return"]

    def span(self, pointcut: Pointcut) -> None:
        probes, marks, scope = self._probes, "outer[3]", "outer[2]"
        self.constants["SHARE"] = pointcut.sample
        sampled, marked = pointcut.sample < 1, self._feature in probes.marked
        if sampled and not marked:
            self._enter += ["if random() >= SHARE: return"]
        filters = self._filters(pointcut)
        self._enter += [*(["outer = current()", *filters] if filters else []), *self._arguments()]
        self._enter += [*self._condition(late=False), *([] if filters else ["outer = current()"])]
        self._leave.insert(0, "end = clock()")
        if marked:
            self._enter += ["mark = Mark()", "marks = {**outer[3], FEATURE: mark}"]
            self._leave.insert(0, "mark.is_open = False")
            self._kept.append("mark")
            marks = "marks"
        if probes.late:  # With no context around it, the outermost span is the request.
            self._enter += ["scope = Scope(ROOT.person, ROOT.customer) if outer[2] is ROOT else outer[2]"]
            self._leave.insert(0, "if outer[2] is ROOT: place[2].end(ROOT)")
            scope = "scope"
        if sampled and marked:  # A call that is not kept is still running, for the pointcuts within it.
            self.constants["close"] = close_mark
            unrecorded = [
                f"place = (outer[0], outer[1], {scope}, marks)",
                "running[frame] = (close, outer, place, mark)",
            ]
            self._enter += _block("if random() >= SHARE:", [*unrecorded, "return move(place)"])
        self._leave += self._condition(late=True)

        fields = self._captures(pointcut)
        self._enter += ["span = next(ids)", f"place = (span, outer[1] or span, {scope}, {marks})", "start = clock()"]
        self._kept.append("start")
        describe = description(self._feature, self._site.origin, pointcut)
        if self._feature in probes.added_to:
            fields.append("mark.attributes")
        if pointcut.rename or pointcut.advice or self._feature in probes.added_to:
            self.constants["describe"] = describe
            rest = f"describe({' + '.join(fields) or repr(b'')})"
        else:
            self.constants["DESCRIPTION"] = describe(b"")
            rest = ", ".join(["DESCRIPTION", *fields])
        self._leave += [
            f"record = join((pack(TAG, start, end, place[0], outer[0], place[1]), place[2].who, error, {rest}, END))",
            "if end < out.trusted:",
            "    try: return out.append(record)",
            "    except ValueError as failure: pass_on_hosts(failure)",
            "out.write(record)",
        ]

    def _variables(self, late_only: bool = False) -> list[str]:
        """Those that the expressions use. One that this function lacks stays unbound, and fails its expression."""
        groups = [options for _, options in getattr(self._entry, "capture", ())]
        groups += [(expression,) for key, expression in self._entry.expressions() if not key.startswith("capture.")]
        used = [e for group in groups if not late_only or any(e.uses_result for e in group) for e in group]
        return sorted({name for expression in used for name in expression.parameters} & self._site.variables)

    def _arguments(self) -> list[str]:
        variables = self._variables()
        if not variables and not getattr(self._entry, "advice", ""):
            return []
        self.constants["read"] = self._site.read
        values = "read(frame)" if self._site.read else "frame.f_locals"
        return [f"values = {values}", *(f"{ARGUMENT}{name} = values[{name!r}]" for name in variables)]

    def _inside(self, constant: str, name: str, variable: str) -> list[str]:
        self.constants[constant] = name
        return [f"{variable} = outer[3].get({constant})", f"if {variable} is None or not {variable}.is_open: return"]

    def _filters(self, pointcut: Pointcut) -> list[str]:
        lines = self._inside("WITHIN", pointcut.within, "enclosing") if pointcut.within else []
        if pointcut.customers:
            self.constants["CUSTOMERS"] = frozenset(map(encoded, pointcut.customers))
            if any(context.customer for context in self._probes.late):
                self._leave += ["if place[2].customer not in CUSTOMERS: return"]
            else:
                lines += ["if outer[2].customer not in CUSTOMERS: return"]
        return lines

    def _condition(self, late: bool) -> list[str]:
        when = self._entry.when
        if not when or when.uses_result != late:
            return []
        return [
            *(["if result is NO_RESULT: return"] if late else []),
            *_block("try:", [f"if not {when.source}: return"]),
            "except FAILURES as failure: return recorder.failed(failure, 'when', FEATURE)",
        ]

    def _identity(self, context: Context, unnamed: str) -> list[str]:
        """A user who cannot be read is nobody, and never the one of an enclosing context."""
        return [
            f"person = {'ROOT.person' if context.user else unnamed}",
            "customer = None",
            *self._first_value("user", context.user, "person = recorder.person(value)"),
            *self._first_value("customer", context.customer, "customer = recorder.customer(value)"),
        ]

    def _captures(self, pointcut: Pointcut) -> list[str]:
        """Adds the lines that capture, and returns the variables that then hold the encoded attributes."""
        fields = []
        for number, (name, options) in enumerate(pointcut.capture):
            attribute, field = self._probes.recorder.attribute(name, pointcut), f"field_{number}"
            self.constants |= {f"known_{number}": attribute.known.get, f"encode_{number}": attribute.encode}
            store = f"{field} = (type(value) is str and known_{number}(value)) or encode_{number}(value)"
            lines = [f"{field} = b''", *self._first_value(f"capture.{name}", options, store)]
            if any(expression.uses_result for expression in options):
                self._leave += [lines[0], *_block("if result is not NO_RESULT:", lines[1:])]
            else:
                self._enter += lines
                self._kept.append(field)
            fields.append(field)
        if pointcut.advice:
            self.constants |= {"POINTCUT": pointcut, "PARAMETERS": self._site.parameters}
            self._enter += ["advised = recorder.advise(POINTCUT, {n: values[n] for n in PARAMETERS}, FEATURE)"]
            self._kept.append("advised")
            fields.append("advised")
        return fields

    def _first_value(self, key: str, options: Alternatives, store: str) -> list[str]:
        """Lines that store the first value that is not None or empty. Only the failure of all options is counted."""
        failed = f"recorder.failed(failure, {key!r}, FEATURE)"
        if len(options) < 2:
            attempts = [_block("try:", [f"value = {expression.source}", store]) for expression in options]
            return [line for attempt in attempts for line in (*attempt, f"except FAILURES as failure: {failed}")]
        lines = ["found = read_one = False"]
        for expression in options:
            attempt = [f"value = {expression.source}", store, "read_one = True"]
            attempt += ["found = value is not None and (type(value) is not str or value != '')"]
            outcome = f"pass_on_hosts(failure) if read_one else {failed}"
            handler = (
                f"except FAILURES as failure: {outcome if expression is options[-1] else 'pass_on_hosts(failure)'}"
            )
            lines += _block("if not found:", [*_block("try:", attempt), handler])
        return lines


def close_mark(call: Call, result: object, error: bytes) -> None:
    call[3].is_open = False


def _block(head: str, lines: list[str]) -> list[str]:
    return [head, *(f"    {line}" for line in lines)]
