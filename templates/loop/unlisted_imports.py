"""Prints each new import that works only thanks to a package which the project does not list.

Its input is JSON. `edits` has the path, and the text before and after, of each changed Python file.
`others` are the paths of the rest. `listed` is all the text in which the project may name a package.
"""
import ast
import json
import re
import sys
from importlib import metadata
from pathlib import Path

given = json.load(sys.stdin.buffer)


def imports_in(source, but=()):
    """The top-level modules that some code imports, outside the kinds of statement in `but`."""
    try:
        nodes = [ast.parse(source)]
    except (SyntaxError, ValueError):
        return set()
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            names.append(node.module)
        elif not isinstance(node, but):
            nodes.extend(ast.iter_child_nodes(node))
    return {name.split(".")[0] for name in names}


def normal(text):
    return re.sub(r"[-_.]+", "-", text).lower()


def modules_of(package):
    """Debian's packages have no list of their files."""
    tops = [file.parts[0].split(".")[0] for file in package.files or []]
    return {*tops, *(package.read_text("top_level.txt") or "").split()}


def installed_afresh(packages):
    """The names of the packages that are listed, and of all that those require."""
    words = re.findall(r"([a-z\d]+(?:-[a-z\d]+)*)(\[?)", normal(given["listed"]))
    with_extras = {name for name, bracket in words if bracket}
    names = list({name for name, _ in words} | {"pip", "setuptools", "wheel"})
    for name in names:
        for line in name in packages and packages[name].requires or []:
            required = normal(re.match(r"[\w.-]*", line)[0])
            if required not in names and (name in with_extras or "extra ==" not in line):
                names.append(required)
    return set(names)


# Code can do without what it imports under a `try` or an `if`.
added = {
    module: edit["path"]
    for edit in given["edits"]
    for module in imports_in(edit["after"], but=(ast.Try, ast.If)) - imports_in(edit["before"])
}
if not added:
    sys.exit()

packages = {normal(it.metadata["Name"] or ""): it for it in metadata.distributions()}
providers = {}
for name, package in packages.items():
    for module in modules_of(package) & added.keys():
        providers.setdefault(module, []).append(name)
fresh = installed_afresh(packages)
unlisted = {module for module, names in providers.items() if fresh.isdisjoint(names)}

# The project's own modules are no packages, and what it imported already is not the agent's doing.
for path in [*given["others"], *(edit["path"] for edit in given["edits"])]:
    unlisted -= set(Path(path).with_suffix("").parts)
for edit in given["edits"]:
    unlisted -= imports_in(edit["before"])
for path in filter(Path.is_file, map(Path, given["others"] if unlisted else [])):
    unlisted -= imports_in(path.read_bytes())
for module in sorted(unlisted):
    print(f"- {added[module]} imports {module}, from {' or '.join(providers[module])}")
