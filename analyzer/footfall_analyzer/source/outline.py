"""What one Python file defines."""

import ast
import warnings
from pathlib import Path

from msgspec import Struct

MAX_FILE_BYTES = 16 << 20


class Function(Struct, frozen=True, array_like=True):
    qualname: str
    line: int
    parameters: tuple[str, ...]
    decorators: tuple[str, ...]


class Outline(Struct, array_like=True):
    """Names are dotted, as written in the file. A relative import keeps its leading dots."""

    functions: list[Function] = []
    bases: dict[str, list[str]] = {}
    """Each class by its qualified name."""
    imports: dict[str, str] = {}
    star_imports: list[str] = []
    values: dict[str, int] = {}
    """The line of each name that a module or class body binds, other than by `def`."""
    fault: str = ""


def outline(path: Path) -> Outline:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            return Outline(fault=f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes())
    except OSError as error:
        return Outline(fault=str(error.strerror))
    except SyntaxError as error:
        return Outline(fault=f"line {error.lineno}: {error.msg}")
    except RecursionError, MemoryError:
        return Outline(fault="it is nested too deeply")
    found = Outline()
    _read(tree, "", found)
    return found


def _read(block: ast.AST, prefix: str, found: Outline) -> None:
    for node in ast.iter_child_nodes(block):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                decorators = tuple(map(_dotted, node.decorator_list))
                is_stub = any(name.rpartition(".")[2] == "overload" for name in decorators)
                if not is_stub and node.name != "__annotate__":
                    found.functions.append(
                        Function(prefix + node.name, node.lineno, _parameters(node.args), decorators)
                    )
                    _read(node, f"{prefix}{node.name}.<locals>.", found)
            case ast.ClassDef():
                found.bases[prefix + node.name] = list(map(_dotted, node.bases))
                found.values[prefix + node.name] = node.lineno
                _read(node, f"{prefix}{node.name}.", found)
            case ast.Import() | ast.ImportFrom():
                _read_import(node, found, is_global=not prefix)
            case ast.Assign() | ast.AnnAssign() if "<locals>" not in prefix:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        found.values[prefix + target.id] = node.lineno
            case ast.If() if _dotted(node.test).endswith("TYPE_CHECKING"):
                _read(ast.Module(node.orelse, []), prefix, found)
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                _read(node, prefix, found)


def _read_import(node: ast.Import | ast.ImportFrom, found: Outline, is_global: bool) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import):
            name = alias.asname or alias.name.partition(".")[0]
            meaning = alias.name if alias.asname else name
        else:
            name = alias.asname or alias.name
            meaning = "." * node.level + ".".join(filter(None, (node.module, alias.name)))
        if name == "*":
            found.star_imports.append(meaning)
        elif is_global:
            found.imports[name] = meaning
            found.values[name] = node.lineno
        else:
            found.imports.setdefault(name, meaning)


def _parameters(arguments: ast.arguments) -> tuple[str, ...]:
    every = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
    return tuple(argument.arg for argument in every if argument)


def _dotted(node: ast.expr) -> str:
    """`app.route` for `app.route("/")`, and `Base` for `Base[int]`."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, name):
            return f"{_dotted(owner)}.{name}"
        case ast.Call(inner) | ast.Subscript(inner):
            return _dotted(inner)
    return ""
