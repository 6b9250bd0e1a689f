"""What a library file is, and which of the interface's functions it has."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from .cases import SUITE, SuiteError
from .tools import BuildError, output_of

_ELF, _ARCHIVE = b"\x7fELF", (b"!<arch>", b"!<thin>")
_X86_64, _SHARED_OBJECT = b"\x3e\0", b"\3\0"


class Refusal(SuiteError):
    """The named library cannot be graded."""


@dataclass(frozen=True)
class Unwinder:
    path: Path
    is_preloaded: bool
    files: tuple[Path, ...]  # The path itself, or what it names if it is a linker script.
    provider: Path  # The one of those that defines _Unwind_RaiseException.
    missing: tuple[str, ...]

    @property
    def is_static(self) -> bool:
        return not _is_shared(self.provider)

    @property
    def folder_name(self) -> str:
        digest = hashlib.sha256(f"{self.path} {self.is_preloaded}".encode()).hexdigest()
        return f"{self.path.name}-{digest[:8]}"


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4096)


def _is_shared(file: Path) -> bool:
    head = _head(file)
    return head.startswith(_ELF) and head[16:18] == _SHARED_OBJECT


def _locate(name: str, folder: Path) -> Path:
    """Where the linker would find a name that a script in `folder` gives."""
    if (folder / name).exists() or "." not in name:
        return folder / name
    return folder / output_of(["gcc", f"-print-file-name={name}"]).strip()


def _expand(file: Path) -> list[Path]:
    head = _head(file)
    if head.startswith(_ELF) and head[18:20] != _X86_64:
        raise Refusal(f"{file} is not for x86-64")
    if head.startswith((_ELF, *_ARCHIVE)):
        return [file]
    script = re.sub(r"/\*.*?\*/", "", head.decode(errors="replace"), flags=re.DOTALL)
    if not re.search(r"\b(INPUT|GROUP)\s*\(", script):
        raise Refusal(f"{file} is not a shared library, an archive or a linker script")
    named = [_locate(word, file.parent) for word in re.findall(r'[^\s(),"]+', script)]
    return [other for other in named if other.is_file()]


def _definitions(file: Path) -> set[str]:
    table = "--dynamic" if _is_shared(file) else "--extern-only"
    try:
        listing = output_of(["nm", "--defined-only", table, file])
    except BuildError as error:
        raise Refusal(f"{file} cannot be read: {error}") from error
    return set(re.findall(r"^\w+ \w (\w+)", listing, re.MULTILINE))


def soname_of(file: Path) -> str | None:
    found = re.search(r"soname: \[(.*)\]", output_of(["readelf", "--dynamic", file]))
    return found[1] if found else None


def examine(path: Path, preload: bool) -> Unwinder:
    path = path.absolute()
    if not path.is_file():
        raise Refusal(f"{path} is not a file")
    definitions = {file: _definitions(file) for file in _expand(path)}
    providers = [file for file, names in definitions.items() if "_Unwind_RaiseException" in names]
    if not providers:
        raise Refusal(f"{path} does not define _Unwind_RaiseException, so it is no unwinder")
    if preload and not _is_shared(providers[0]):
        raise Refusal(f"{path} is not a shared library, so it cannot be preloaded")
    declarations = (SUITE / "harness/abi.h").read_text()
    interface = set(re.findall(r"\b(_Unwind_\w+|__(?:de)?register_frame\w*)\(", declarations))
    missing = sorted(interface.difference(*definitions.values()))
    return Unwinder(path, preload, tuple(definitions), providers[0], tuple(missing))
