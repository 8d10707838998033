"""The source stays easy to find one's way in."""

import ast
from collections import Counter, defaultdict
from pathlib import Path

import itemsift

ROOT = Path(itemsift.__file__).parent
MODULES = sorted(ROOT.rglob("*.py"))


def test_no_class_name_occurs_twice():
    homes = defaultdict(list)
    for path in MODULES:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(ROOT).as_posix())
    assert homes["InputError"] == ["errors.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_no_folder_has_more_than_20_modules():
    sizes = Counter(path.parent for path in MODULES if path.name != "__init__.py")
    assert max(sizes.values()) <= 20, sizes.most_common(3)
