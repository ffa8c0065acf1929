"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import re
from collections import Counter, defaultdict
from pathlib import Path

PROJECT = Path(__file__).parents[1]
SOURCE = ("faro_hw", "vision", "firmware_bridge", "faro_common")
MAX_MODULES = 14


def files(*tops, suffixes=(".py", ".js")):
    found = [path for top in tops for path in (PROJECT / top).rglob("*") if path.suffix in suffixes]
    assert found
    return [path.relative_to(PROJECT) for path in found]


def modules_by_folder():
    folders = defaultdict(list)
    for path in files(*SOURCE, "tests", "benchmarks"):
        if not path.stem.startswith("__"):
            folders[path.parent.as_posix()].append(path.stem.removeprefix("test_"))
    return folders


def test_no_folder_holds_more_than_fourteen_modules():
    crowded = {folder for folder, names in modules_by_folder().items() if len(names) > MAX_MODULES}
    assert crowded <= {"faro_hw/cli"}, "only cli/ may, with one module for each command"


def test_no_files_in_a_folder_share_a_prefix():
    shared = [
        (folder, prefix)
        for folder, names in modules_by_folder().items()
        for prefix, count in Counter(name.split("_")[0] for name in set(names)).items()
        if count > 1
    ]
    assert shared == []


def test_no_two_public_classes_share_a_name():
    names = Counter(
        node.name
        for path in files(*SOURCE, suffixes=[".py"])
        for node in ast.parse((PROJECT / path).read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_architecture_page_lists_exactly_the_packages():
    page = (PROJECT / "docs/architecture.md").read_text("utf-8")
    tree = page.partition("## Packages")[2].split("```")[1]
    listed, path = set(), []
    for indent, name in re.findall(r"(?m)^( *)(\w+)/", tree):
        path[len(indent) // 2 :] = [name]
        listed.add("/".join(path))
    packages = {path.parent.as_posix() for path in files(*SOURCE) if path.name == "__init__.py"}
    assert listed == packages
