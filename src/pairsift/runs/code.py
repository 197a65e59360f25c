"""A digest of the code behind a node, which comments, docstrings, layout and unrelated modules leave unchanged.

It covers the node's function, what that uses of its own module, every module of this package that those import,
however indirectly, and the bundled files that such a module looks for.
"""

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypedDict

from pairsift.storage.cache import JSON, cached_map, digest
from pairsift.storage.files import file_digest

PACKAGE = Path(__file__).parents[1]


class Outline(TypedDict):
    """What a piece of code is, and what it refers to."""

    digest: str
    imports: list[str]  # dotted names within the package; "package.*" stands for all of its modules
    file_names: list[str] | None  # its strings, if it looks for files inside the package


def code_digest(function: Callable[..., Any]) -> str:
    """The digest of a top-level function, as its files were when this process first asked."""
    while isinstance(function, functools.partial):
        function = function.func
    return _digest_once(inspect.unwrap(function))


@functools.cache
def _digest_once(function: Callable[..., Any]) -> str:
    return _own_tree().function_digest(Path(inspect.getfile(function)), function.__name__)


@functools.cache
def _own_tree() -> "SourceTree":
    return SourceTree(PACKAGE)


class SourceTree:
    """The modules and the bundled files under the folder of this package."""

    def __init__(self, root: Path) -> None:
        self.root = root
        files = sorted(file for file in root.rglob("*") if file.is_file())
        self.data_files = [file for file in files if file.suffix not in (".py", ".pyc", ".md")]
        sources = {self._module_name(file): file for file in files if file.suffix == ".py"}
        self.folders = {name: file.parent for name, file in sources.items()}
        self.texts = {name: file.read_text(encoding="utf-8") for name, file in sources.items()}
        self.outlines: dict[str, Outline] = {}  # of the modules that a node has been found to import
        self._cache_key = ("outline", sys.version, file_digest(Path(__file__)))
        self._file_digest = functools.cache(file_digest)

    def function_digest(self, file: Path, name: str) -> str:
        """The digest of the function called `name` at the top of `file`."""
        own = _outline(_statements_used(_parse(file.read_text(encoding="utf-8")), name))
        code = [own["digest"]]
        data = self._bundled(file.parent, own)
        for module in sorted(self._imported(own)):
            code.append(self.outlines[module]["digest"])
            data |= self._bundled(self.folders[module], self.outlines[module])
        return digest(code, [self._file_digest(data_file) for data_file in sorted(data)])

    def _module_name(self, file: Path) -> str:
        parts = file.relative_to(self.root.parent).with_suffix("").parts
        return ".".join(parts).removesuffix(".__init__")

    def _imported(self, outline: Outline) -> set[str]:
        found: set[str] = set()
        names = outline["imports"]
        while modules := {module for name in names for module in self._modules_meant(name)} - found:
            self._add_outlines(sorted(modules - self.outlines.keys()))
            found |= modules
            names = [name for module in modules for name in self.outlines[module]["imports"]]
        return found

    def _add_outlines(self, modules: list[str]) -> None:
        """Parsing the modules would slow each run, so outlines are kept in the cache."""
        if not modules:
            return
        texts = [self.texts[module] for module in modules]
        outlines = cached_map(self._cache_key, texts, lambda missing: map(_outline, map(_parse, missing)), JSON)
        self.outlines.update(zip(modules, outlines, strict=True))

    def _modules_meant(self, name: str) -> set[str]:
        """The module of that name, or else the one that holds the name."""
        holder, _, last = name.rpartition(".")
        if name in self.texts:
            return {name}
        if last == "*":
            return {module for module in self.texts if module.startswith(f"{holder}.")}
        # The package's own `__init__` imports everything, and a logger's name looks like an import from it.
        return {holder} if holder in self.texts and holder != self.root.name else set()

    def _bundled(self, folder: Path, outline: Outline) -> set[Path]:
        """The data that a module in `folder` could open: any in its own subpackage, and any that its strings name."""
        if outline["file_names"] is None:
            return set()
        names = {part for text in outline["file_names"] for part in text.split("/")}
        named = {file for file in self.data_files if file.name in names}
        # A folder that is named on the way to one of its files stands for that file alone.
        folder_names = names - {file.parent.name for file in named}
        in_named_folder = {file for file in self.data_files if folder_names & set(file.relative_to(self.root).parts)}
        beside = {file for file in self.data_files if folder != self.root and file.is_relative_to(folder)}
        return named | in_named_folder | beside


def _parse(source: str) -> ast.Module:
    """A module's syntax tree without its docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


def _statements_used(module: ast.Module, name: str) -> ast.Module:
    """The top-level statements that define `name` and whatever it mentions; the whole module if none does."""
    definitions: dict[str, list[ast.stmt]] = {}
    for statement in _one_import_each(module.body):
        for defined in _names_defined(statement):
            definitions.setdefault(defined, []).append(statement)
    if name not in definitions:
        return module
    used: list[ast.stmt] = []
    waiting = [name]
    while waiting:
        for statement in definitions.pop(waiting.pop(), []):
            used.append(statement)
            waiting += [node.id for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return ast.Module(used, type_ignores=[])


def _one_import_each(statements: list[ast.stmt]) -> Iterable[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.ImportFrom):
            yield from (ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names)
        else:
            yield statement


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    names = []
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
    return names


def _outline(tree: ast.Module) -> Outline:
    imports, strings, looks_for_files = [], [], False
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.append(node.value)
        elif isinstance(node, ast.Name) and node.id == "__file__":
            looks_for_files = True
    # import_module(f"package.{name}") could import any module of that package.
    imports += [f"{text}*" if text.endswith(".") else text for text in strings if " " not in text]
    return {
        "digest": digest(ast.dump(tree)),
        "imports": [name for name in imports if name.startswith(f"{PACKAGE.name}.") and name != f"{PACKAGE.name}.*"],
        "file_names": strings if looks_for_files else None,
    }
