"""Compares pointcuts.toml with the source: what each entry matches, and what can never work."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile

from footfall_agent.config import Config, Entry, Pointcut, Problem
from footfall_agent.errors import suggestion
from footfall_agent.expressions import Expression
from footfall_agent.targets import Target
from footfall_analyzer.source.index import Index, Match


@dataclass(frozen=True, slots=True)
class Review:
    matches: list[tuple[Entry, list[Match]]]
    problems: list[Problem]


def review(config: Config, index: Index) -> Review:
    found = Review([], list(config.problems))
    presets: defaultdict[str, int] = defaultdict(int)
    for entry in (*config.contexts, *config.pointcuts):
        by_target = {target: list(index.matches(target, entry.on)) for target in entry.targets}
        every = dict.fromkeys(match for matches in by_target.values() for match in matches)
        kept = [match for match in every if not entry.leaves_out(match.module, match.qualname)]
        found.matches.append((entry, kept))
        if entry.preset:
            presets[entry.preset] += len(kept)  # A preset also names functions of other versions of its framework.
            continue
        faults = [("target", _why_not(target, index)) for target, matches in by_target.items() if not matches]
        if every and not kept:
            faults.append(("exclude", "it leaves out every function that the target matches"))
        faults += _unknown_parameters(entry, kept)
        if isinstance(entry, Pointcut) and entry.advice:
            faults += _missing_advice(entry.advice, index)
        found.problems.extend(Problem(file=config.path, entry=entry.entry, key=k, message=m) for k, m in faults)
    for preset, count in presets.items():
        if not count:
            message = f"{preset} is not installed here; name the application's interpreter with --python"
            found.problems.append(Problem(file=config.path, entry="[agent]", key="presets", message=message))
    return found


def _why_not(target: Target, index: Index) -> str:
    modules = index.named_by(target)
    start = f"{target.text!r} matches nothing"
    if not modules:
        return f"{start}: {_missing_module(target, index)}"
    for module in modules:
        if module.compiled:
            return f'{start}: {module.name} is compiled and has no Python body to observe, so set on = "call"'
        if fault := index.outline(module).fault:
            return f"{start}: {module.file} cannot be read: {fault}"
    wanted = ".".join(target.qualname)
    if target.is_literal and (defined := _definition(index, modules[0].name, target.qualname)):
        return f"{start}; did you mean {defined!r}, where it is defined?"
    names = {match.qualname.replace(".<locals>", ""): match.module for m in modules for match in index.functions(m)}
    methods = [name for name in names if name.endswith(f".{wanted}")]
    nearest = methods or get_close_matches(wanted, names, n=1, cutoff=0.4)
    return f"{start}; did you mean '{names[nearest[0]]}:{nearest[0]}'?" if nearest else start


def _definition(index: Index, module: str, qualname: tuple[str, ...]) -> str | None:
    """The name of a function that is only imported here, or of a method that is only inherited."""
    *owner, method = qualname
    holder = index.resolve(module, ".".join(owner))
    places = [(ancestor, f"{name}.{method}") for ancestor, name in index.lineage(holder)] if holder else []
    for place in [(module, ".".join(qualname)), *places]:
        found = index.resolve(*place)
        if found and found[1] not in index.outline(index.modules.get(found[0])).bases:
            return ":".join(found)
    return None


def _missing_module(target: Target, index: Index) -> str:
    parent = index.modules.root
    for part in takewhile(lambda part: "*" not in part, target.module):
        children = index.modules.children(parent)
        if part not in children:
            name = f"{parent.name}.{part}".lstrip(".")
            nearest = get_close_matches(part, children, n=1, cutoff=0.6 if parent.name else 0.75)
            hint = f"did you mean {children[nearest[0]].name!r}?" if nearest else "see the options --path and --python"
            return f"no module {name!r} was found; {hint}"
        parent = children[part]
    return "no module has such a name"


def _unknown_parameters(entry: Entry, matches: list[Match]) -> Iterator[tuple[str, str]]:
    """Under a wildcard it is enough that one function has the parameter. A function that is named must have it."""
    signatures = {match: match.parameters for match in matches if match.parameters is not None}
    if len(signatures) < len(matches) or not matches:
        return
    anywhere = list(dict.fromkeys(name for parameters in signatures.values() for name in parameters))
    alternatives: defaultdict[str, list[Expression]] = defaultdict(list)
    for key, expression in entry.expressions():
        alternatives[key].append(expression)
    for key, expressions in alternatives.items():
        if unknown := [name for each in expressions for name in each.parameters if name not in anywhere]:
            where = matches[0] if len(matches) == 1 else "any matched function"
            yield key, f"{unknown[0]!r} is not a parameter of {where}{suggestion(unknown[0], [*anywhere, 'result'])}"
            continue
        for target in filter(lambda target: target.is_literal, entry.targets):
            named = [names for match, names in signatures.items() if target.matches(match.module, match.qualname)]
            if named and not any(set(each.parameters) <= set(names) for each in expressions for names in named):
                yield key, f"{expressions[0].text!r} needs a parameter that {target.text} does not have"


def _missing_advice(advice: str, index: Index) -> Iterator[tuple[str, str]]:
    module, _, name = advice.partition(":")
    found = index.outline(index.modules.get(module))
    if name.partition(".")[0] not in found.values and not index.resolve(module, name):
        names = [f"{module}:{function.qualname}" for function in found.functions]
        yield "advice", f"{advice!r} was not found{suggestion(advice, names)}"
