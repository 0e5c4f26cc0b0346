"""Fails if a module of reeve-cluster imports from its own layer or a higher one.

    check_layers.py SRC

Every import points down, so there can be no cycle between the top modules.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. The code map in docs/architecture.md says what each one does.
LAYERS: list[set[str]] = [
    {"error", "metrics"},
    {"net", "tasks"},
    {"objects"},
    {"api"},
    {"admin", "pods", "server", "state"},
    {"job"},
    {"jobs"},
    {"extender", "trial", "webhook"},
    {"policy"},
    {"agent", "controller"},
    {"commands"},
]
LEVELS: dict[str, int] = {module: level for level, layer in enumerate(LAYERS) for module in layer}
# Items of the two lowest layers, which lib.rs re-exports for every module.
BASE: set[str] = {"Error", "Result", "fail", "found", "refuse", "with_causes", "METRICS", "result_label"}
BASE |= {"Never", "all_of", "blocking", "together"}
# Defined in lib.rs for unit tests.
TEST_HELPERS: set[str] = {"seeded"}

HIDES_AN_IMPORT = re.compile(r"\b(use|extern) (crate|super) (self )?as\b|#\[path\b")
TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\w+|::|\S""", re.DOTALL)


def read_paths(tokens: list[str], at: int) -> tuple[list[list[str]], int]:
    """The paths that start at `tokens[at]`, with braces multiplied out, and the position after them."""
    if tokens[at] != "{":
        if tokens[at + 1] != "::":
            return [[tokens[at]]], at + 1
        tails, end = read_paths(tokens, at + 2)
        return [[tokens[at], *tail] for tail in tails], end
    paths: list[list[str]] = []
    at += 1
    while tokens[at] != "}":
        more, at = read_paths(tokens, at)
        paths += more
        at += 2 * (tokens[at] == "as")
        at += tokens[at] == ","
    return paths, at + 1


def imports(source: str, module: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each path that starts with `crate`, `super` or `self`, from the crate's root, with its line."""
    matches = [match for match in TOKEN.finditer(source) if not match[0].startswith(("//", "/*"))]
    tokens = [match[0] for match in matches] + [""]
    # For each open brace, the name of the inline module that it begins, if any.
    braces: list[str | None] = []
    for at, token in enumerate(tokens):
        if token == "{":
            braces.append(tokens[at - 1] if tokens[at - 2] == "mod" else None)
        elif token == "}":
            braces.pop()
        elif token in ("crate", "super", "self") and tokens[at + 1] == "::" and tokens[at - 1] != "::":
            for path in read_paths(tokens, at)[0]:
                absolute = [] if token == "crate" else module + [name for name in braces if name]
                for part in path:
                    absolute = absolute[:-1] if part == "super" else absolute + [part] * (part not in ("crate", "self"))
                yield source.count("\n", 0, matches[at].start()) + 1, absolute


def fault(src: Path, importer: str, path: list[str]) -> str | None:
    target, *rest = path or ["the crate's root"]
    if target in TEST_HELPERS | BASE:
        return None
    # A module without a file of its own is declared in lib.rs, where it also re-exports items of higher layers.
    has_file = (src / f"{target}.rs").exists() or (bool(rest) and (src / target / f"{rest[0]}.rs").exists())
    if target not in LEVELS or not has_file:
        return f"{'::'.join(path)} goes through lib.rs; import it from the file that defines it"
    if target == importer or LEVELS[target] < LEVELS[importer]:
        return None
    return f"{importer} imports {target}, which is not in a lower layer"


def faults(src: Path) -> Iterator[str]:
    files = sorted(set(src.rglob("*.rs")) - {src / "lib.rs"})
    if not files:
        yield f"{src} has no modules"
    for file in files:
        module = list(file.relative_to(src).with_suffix("").parts)
        if module[0] not in LEVELS:
            yield f"{file}: {module[0]} is in no layer; add it to {Path(__file__).name}"
            continue
        source = file.read_text(encoding="utf-8")
        if hidden := HIDES_AN_IMPORT.search(source):
            yield f"{file}: `{hidden[0]}` would hide imports from this check"
        for line, path in imports(source, module):
            if found := fault(src, module[0], path):
                yield f"{file}:{line}: {found}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
