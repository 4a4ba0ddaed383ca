"""The keys of pointcuts.toml. Validation and the JSON Schema both follow from this table."""

import os

from footfall_agent.values import Value

PRESETS = os.path.join(os.path.dirname(__file__), "presets")


class Key(Value):
    """`kind` is one of:

    text       a string that is not empty
    texts      such a string, or a list of them
    number     above 0 and at most `maximum`
    table      names, each with a value of the kind `texts`
    """

    kind: str
    help: str
    required: bool = False
    choices: tuple[str, ...] = ()
    maximum: float = 0


_TARGET = Key(kind="texts", required=True, help="The functions, as module:qualname. * is within a part, ** spans any.")
_EXCLUDE = Key(kind="texts", help="Functions to leave out, as in target.")
_WHEN = Key(kind="text", help="An expression that must be true for a call to count.")
_ON = Key(
    kind="text",
    choices=("execution", "call"),
    help="execution observes each run of the body. call wraps the attribute: for C functions, caches and objects.",
)

# [agent] is one table. The others are arrays of tables.
KEYS: dict[str, dict[str, Key]] = {
    "agent": {
        "service": Key(kind="text", help="The name of this service."),
        "customer": Key(kind="text", help="The customer, unless FOOTFALL_CUSTOMER or a context names another."),
        "presets": Key(
            kind="texts",
            choices=tuple(sorted(name.removesuffix(".toml") for name in os.listdir(PRESETS))),
            help="Frameworks whose requests or tasks are recorded.",
        ),
        "safe": Key(kind="texts", help="Attributes that never describe a person, and are not masked."),
        "spool_mb": Key(kind="number", maximum=1 << 20, help="The spool's cap in MiB. The default is 1024."),
    },
    "context": {
        "target": _TARGET,
        "exclude": _EXCLUDE,
        "on": _ON,
        "when": _WHEN,
        "user": Key(kind="texts", help="An expression for who is acting. Of a list, the first with a value counts."),
        "customer": Key(kind="texts", help="An expression for the customer, or a list as in user."),
    },
    "pointcut": {
        "name": Key(kind="text", help="The feature's name. The default is each function's module:qualname."),
        "target": _TARGET,
        "exclude": _EXCLUDE,
        "on": _ON,
        "when": _WHEN,
        "within": Key(kind="text", help="Record only while the pointcut of this name is running."),
        "sample": Key(kind="number", maximum=1, help="The share of calls to keep."),
        "customers": Key(kind="texts", help="Record only for these customers."),
        "capture": Key(kind="table", help="Attributes, each with an expression or a list of alternatives."),
        "pseudonymise": Key(kind="texts", help="Attributes that name a person, and are hashed like user."),
        "advice": Key(kind="text", help="Your module:function that turns a mapping of the arguments into attributes."),
        "rename": Key(kind="texts", help="Names each span by its attributes, as in '{method} {route}'."),
        "into": Key(kind="text", help="Make no span, and add the attributes to the running span of this name."),
    },
}
