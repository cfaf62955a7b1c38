import ast
import graphlib
import re
import subprocess
import sys

from tests.support import ROOT, fact

# A module may import from its own layer and from those after it.
LAYERS = ["interfaces", "memory", "upkeep", "capture", "recall formats", "hosts", "store", "llm", "text"]
SLOW = {"argparse", "typing", "pathlib", "subprocess", "logging", "dataclasses", "urllib", "contextlib"}
NOT_FOR_READING = {"_agy_memory.files", "_agy_memory.memory"}


def depth(name):
    return next((n for n, layer in enumerate(LAYERS) if name in layer.split()), len(LAYERS))


def layer_of(path):
    return path.relative_to(ROOT).with_suffix("").parts[1]


def with_init(names):
    return names, [*names, "__init__"]


def imports():
    """For each import in the package: the importing file, and the parts of the imported name."""
    for path in (ROOT / "_agy_memory").rglob("*.py"):
        package = path.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) - node.level + 1] if node.level else ()
                module = node.module.split(".") if node.module else []
                yield from ((path, [*base, *module, alias.name]) for alias in node.names)


def test_imports_point_down():
    own = [(path, parts) for path, parts in imports() if parts[0] == "_agy_memory"]
    upward = [(path, parts) for path, parts in own if depth(parts[1]) < depth(layer_of(path))]
    assert own
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {}
    for path, parts in imports():
        files = (ROOT.joinpath(*names).with_suffix(".py") for names in (*with_init(parts), *with_init(parts[:-1])))
        graph.setdefault(path, set()).update(
            [file for file in files if parts[0] == "_agy_memory" and file.exists()][:1]
        )
    assert any(graph.values())
    graphlib.TopologicalSorter(graph).prepare()  # raises, and names the circle


def test_only_the_standard_library_is_imported():
    assert {parts[0] for _, parts in imports()} - sys.stdlib_module_names == {"_agy_memory"}


def test_prefetch_imports_nothing_slow(memory):
    memory.import_records([fact("nas.ip", "The NAS is at 10.0.0.5")])
    memory.add_episode("nas.move", "infra", "NAS move", "Die NAS zieht um", stance="hopeful")
    command = [sys.executable, "-S", "-X", "importtime", ROOT / "agy_memory.py", "prefetch", "Wo ist die NAS für uns?"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "10.0.0.5" in done.stdout and "hopeful" in done.stdout
    assert (SLOW | NOT_FOR_READING).isdisjoint(line.rpartition("|")[2].strip() for line in done.stderr.splitlines())


def test_prefetch_of_a_plain_fact_needs_neither_json_nor_patterns(memory):
    memory.add("nas.ip", "The NAS is at 10.0.0.5")
    command = [sys.executable, "-S", "-X", "importtime", ROOT / "agy_memory.py", "prefetch", "NAS address"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "10.0.0.5" in done.stdout
    assert {"json", "re"}.isdisjoint(line.rpartition("|")[2].strip() for line in done.stderr.splitlines())


def test_a_docstring_does_not_begin_like_a_label():
    """Each begins with a verb. No list could hold all verbs, so this knows the usual ways to begin without one."""
    labels = {"A", "An", "The", "All", "Each", "Every", "One", "Its", "What", "Whether", "Which", "How", "By", "For"}
    sources = [*(ROOT / "_agy_memory").rglob("*.py"), *(ROOT / "scripts").rglob("*.py")]
    docstrings = [text for path in sources for text in re.findall(r'^\s*"""(\w+)(.*)', path.read_text(), re.MULTILINE)]
    assert docstrings
    assert [first + rest for first, rest in docstrings if first in labels] == []
