"""The part of a student's file that their function depends on. Demonstrations, plots and prompts are left out."""

import __future__

import ast
import linecache
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from types import CodeType

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
#: Calls that change how later arithmetic or imports behave, without binding a name.
_SETTINGS = frozenset(("getcontext", "setcontext", "DefaultContext", "seterr", "path", "exec"))
_CELL_MAGIC = re.compile(r"\A\s*%%(?!time|capture|writefile|prun)")
_LINE_MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?[%!][%A-Za-z].*|\?+[\w.]+|[\w.]+\?+)$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, with the global names that it uses and binds."""

    node: ast.stmt
    code: CodeType
    uses: frozenset[str]
    binds: frozenset[str]


def statements(label: str, text: str) -> list[Statement]:
    """A file or a notebook cell, split up. IPython's own commands are dropped. Raises SyntaxError."""
    linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)
    if _CELL_MAGIC.match(text):
        return []
    try:
        tree = ast.parse(text, label)
    except SyntaxError:
        tree = ast.parse(_LINE_MAGIC.sub(r"\1pass", text), label)
    lazy = any(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in tree.body)
    flags = __future__.annotations.compiler_flag if lazy else 0
    found = []
    for node in tree.body:
        code = compile(ast.Module([node], []), label, "exec", flags, dont_inherit=True)
        inside = list(ast.walk(node))
        names = {part.id for part in inside if isinstance(part, ast.Name)}
        found.append(Statement(node, code, frozenset(names & set(_global_names(code))), frozenset(_bound(node))))
    return found


def needed(program: Sequence[Statement], entries: Set[str]) -> list[Statement]:
    """The statements that define the entries, or define or may change anything that those use."""
    definitions = [item for item in program if isinstance(item.node, (*_FUNCTIONS, ast.ClassDef))]
    inert = {name for item in program if isinstance(item.node, _FUNCTIONS + _IMPORTS) for name in item.binds}
    variables = {name for item in program for name in item.binds} - inert
    variables |= {name for item in program for node in ast.walk(item.node) for name in _declared_global(node)}

    def reach(item: Statement) -> frozenset[str]:
        names = item.uses
        while more := {name for other in definitions if other.binds & names for name in other.uses} - names:
            names |= more
        return names

    effects = {item: reach(item) for item in program if _has_effects(item.node)}
    demonstrated = {name for item in definitions for name in item.binds & entries}
    wanted, kept = {*entries, "*"}, set[Statement]()

    def matters(item: Statement) -> bool:
        if item.binds & wanted:
            return True
        if item not in effects or (demonstrated & effects[item] and not _extends(item)):
            return False
        return bool(effects[item] & wanted & variables or _SETTINGS.intersection(item.code.co_names))

    while added := [item for item in program if item not in kept and matters(item)]:
        kept.update(added)
        wanted.update(*(item.uses for item in added))
    return [item for item in program if item in kept]


def _has_effects(node: ast.stmt) -> bool:
    return bool(node.decorator_list) if isinstance(node, _FUNCTIONS) else not isinstance(node, _IMPORTS)


def _extends(item: Statement) -> bool:
    """A decorated function may add itself to the class that is graded."""
    return isinstance(item.node, _FUNCTIONS) or "setattr" in item.uses


def _declared_global(node: ast.AST) -> list[str]:
    return node.names if isinstance(node, ast.Global) else []


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        root: ast.expr = node
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if isinstance(root, ast.Name):
            yield root.id
    elif not isinstance(node, ast.comprehension | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)
