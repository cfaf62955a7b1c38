"""A short way to this package's modules. Python's general one adds milliseconds before every prompt.

It only takes the bytecode that Python itself has cached and would take. In any other case Python goes on as usual.
"""

from __future__ import annotations

import marshal
import os
import sys

# importlib offers the same names, but importing it would undo the gain.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader, cache_from_source
from _imp import _fix_co_filename  # type: ignore[attr-defined]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType

_CACHES: dict[str, tuple[str, str]] = {}  # by folder, what stands before and after a module's name in its cache's path


def install() -> None:
    if isinstance(__spec__.loader, SourceFileLoader):  # the single file has its own way
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not folders or not name.startswith("_agy_memory."):
            return None
        base = f"{folders[0]}/{name.rpartition('.')[2]}"
        for path, below in ((f"{base}.py", None), (f"{base}/__init__.py", [base])):
            try:
                source = os.stat(path)
            except OSError:
                continue
            spec = ModuleSpec(name, _Loader(name, path, source), origin=path)
            spec.has_location, spec.submodule_search_locations, spec.cached = True, below, _cache_of(path)
            return spec
        return None


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, source: os.stat_result) -> None:
        self.name, self.path = name, path
        stamp = int(source.st_mtime) % 2**32, source.st_size
        self._header = MAGIC_NUMBER + bytes(4) + b"".join(part.to_bytes(4, "little") for part in stamp)  # PEP 552

    def get_code(self, name: str) -> CodeType | None:
        try:
            with open(_cache_of(self.path), "rb", buffering=0) as file:
                cached = file.read()
        except OSError:
            cached = b""
        if not cached.startswith(self._header):
            return super().get_code(name)
        code: CodeType = marshal.loads(cached[len(self._header) :])
        _fix_co_filename(code, self.path)  # the checkout may have been moved
        return code


def _cache_of(path: str) -> str:
    folder, _, file = path.rpartition("/")
    if folder not in _CACHES:
        before, _, after = cache_from_source(f"{folder}/*.py").rpartition("*")
        _CACHES[folder] = before, after
    return file.removesuffix(".py").join(_CACHES[folder])
