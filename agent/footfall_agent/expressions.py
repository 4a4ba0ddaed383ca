"""The checked subset of Python in which `capture`, `when`, `user` and `customer` are written."""

import _ast as ast  # The node classes alone, which load faster than the whole `ast` module.
import _warnings
import sys

from footfall_agent.values import Value

MAX_LENGTH = 500
ARGUMENT = "arg_"

_COMPARISONS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_LITERALS = (ast.Constant, ast.Tuple, ast.List, ast.Set)
_HARMLESS_DUNDERS = ("__class__", "__module__", "__name__", "__qualname__")
_SECRET_ENDINGS = (
    *("password", "passwd", "passphrase", "secret", "token", "credential", "authorization", "cookie"),
    *("apikey", "accesskey", "privatekey", "secretkey", "sessionkey"),
)
_DISPLAYS = {ast.Tuple: "(%s)", ast.List: "[%s]", ast.Set: "{%s}"}
_NO_SYNTAX_WARNINGS = ("ignore", None, SyntaxWarning, None, 0)
_ALLOWED = "parameters, result, attributes, constant subscripts, comparisons, and, or, not and len()"


class Expression(Value):
    """`source` is Python in which each parameter's name has ARGUMENT before it."""

    text: str
    source: str
    parameters: tuple[str, ...]
    uses_result: bool
    secrets: tuple[str, ...]
    """The parameters, attributes and keys in it that are named like a secret."""


def parse_expression(text: str) -> Expression:
    """Raises ValueError, with a message for the user."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"an expression has at most {MAX_LENGTH} characters")
    reader = _Reader()
    try:
        source = reader.read(_parsed(text))
    except SyntaxError as error:
        raise ValueError(f"{text!r} is not an expression: {error.msg}") from None
    except RecursionError, MemoryError:
        raise ValueError("the expression is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"in {text!r}, {error}") from None
    return Expression(
        text=text,
        source=source,
        parameters=tuple(name for name in dict.fromkeys(reader.names) if name != "result"),
        uses_result="result" in reader.names,
        secrets=tuple(filter(is_secret, reader.names + reader.members)),
    )


def _parsed(text: str) -> ast.expr:
    """Python would warn the host about `1or a`. `catch_warnings` is no cure: it makes the host repeat its warnings."""
    filters = sys.modules.get("warnings", _warnings).filters
    filters.insert(0, _NO_SYNTAX_WARNINGS)
    try:
        tree = compile(f"({text}\n)" if text.strip() else "", "<expression>", "eval", ast.PyCF_ONLY_AST)
    finally:
        filters.remove(_NO_SYNTAX_WARNINGS)
    assert isinstance(tree, ast.Expression)
    return tree.body


def is_secret(name: str) -> bool:
    """Whether a name such as `new_password2`, `authToken` or `api_key` promises a secret. `max_tokens` does not."""
    spaced = "".join(f" {c}" if c.isupper() and not name.isupper() else c if c.isalpha() else " " for c in name)
    words = spaced.lower().split()
    phrases = words + [first + second for first, second in zip(words, words[1:], strict=False)]  # noqa: RUF007
    singular = [phrase if phrase.endswith("tokens") else phrase.removesuffix("s") for phrase in phrases]
    return name.lower() == "tokens" or "pwd" in words or any(word.endswith(_SECRET_ENDINGS) for word in singular)


class _Reader:
    """Writes a tree out again, so that nothing runs but what was understood."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.members: list[str] = []

    def read(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                self.names.append(name)
                return name if name == "result" else ARGUMENT + name
            case ast.Attribute(owner, name):
                if name.startswith("__") and name not in _HARMLESS_DUNDERS:
                    raise ValueError(f"{name} is not allowed")
                self.members.append(name)
                return f"({self.read(owner)}).{name}"
            case ast.Subscript(owner, key) if not isinstance(owner, _LITERALS):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    self.members.append(key.value)
                return f"{self.read(owner)}[{_constant(key)}]"
            case ast.Compare(left, operators, rights):
                links = map(self._comparison, [left, *rights], operators, rights, strict=False)
                return f"({self.read(left)}{''.join(links)})"
            case ast.BoolOp(operator, operands):
                return f"({(' and ' if isinstance(operator, ast.And) else ' or ').join(map(self.read, operands))})"
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.read(operand)})"
            case ast.Call(ast.Name("len"), [operand], []):
                return f"len({self.read(operand)})"
            case ast.Call():
                raise ValueError("len() is the only call allowed; use a subscript for .get(), or advice")
        return _constant(node)

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> str:
        for side in (left, right) if isinstance(operator, ast.Is | ast.IsNot) else ():
            if isinstance(side, _LITERALS) and _constant(side) not in ("None", "True", "False"):
                raise ValueError(f"compare with {_constant(side)} by == or !=")
        return f" {_COMPARISONS[type(operator)]} {self.read(right)}"


def _constant(node: ast.expr) -> str:
    match node:
        case ast.Constant(value) | ast.UnaryOp(_, ast.Constant(value)) if value == float("inf"):
            raise ValueError("a number is too large")
        case ast.Constant(str() | bytes() | int() | float() | None as value):
            return repr(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return f"(-{value!r})"
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return _DISPLAYS[type(node)] % "".join(f"{_constant(item)}, " for item in items)
    raise ValueError(f"only {_ALLOWED} are allowed")
