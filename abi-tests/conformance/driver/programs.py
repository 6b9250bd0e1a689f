"""Turns a file of tests into a program that uses one unwinder. Objects are shared by all."""

import contextlib
import os
from pathlib import Path

from .cases import SUITE, directives
from .tools import LUAJIT_HEADERS, BuildError, build
from .unwinder import Unwinder, soname_of

_HARNESS = SUITE / "harness"
_HARNESS_SOURCES = [
    "run_case.c",
    "frames.c",
    "frames.S",
    "value_names.c",
    "image.c",
    "table_writer.c",
]
_FLAGS = "-O1 -fPIE -fexceptions -fno-optimize-sibling-calls -U_FORTIFY_SOURCE -Wall -Wextra"
# The assembly has no end-branch marks, and the tests leave frames by longjmp.
_FLAGS += " -fcf-protection=none -D_GNU_SOURCE"
_RUSTC = "env RUSTC_BOOTSTRAP=1 rustc --edition=2021 --crate-type=staticlib -Copt-level=1"


class LinkError(BuildError):
    """Unlike a compiler's error, this can be the unwinder's doing."""


class Builder:
    def __init__(self, unwinder: Unwinder, work: Path, folder: Path | None = None) -> None:
        """Objects go in `work`, and programs in `folder` or else a folder of their own there."""
        self.unwinder = unwinder
        self.objects = work.resolve() / "objects"
        self.folder = folder or work.resolve() / unwinder.folder_name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = {"LD_PRELOAD": str(unwinder.provider)} if unwinder.is_preloaded else {}
        self._link_flags = self._choose_link_flags()

    def _choose_link_flags(self) -> list[str]:
        path, provider = self.unwinder.path, self.unwinder.provider
        if self.unwinder.is_preloaded:
            return []
        if self.unwinder.is_static:
            # A shared language runtime could not reach an archive's hidden symbols.
            trace = "-Wl,--trace-symbol=_Unwind_RaiseException"
            return [f"-L{path.parent}", str(path), "-static-libstdc++", "-static-libgcc", trace]
        # The loader looks for the SONAME, which need not be the name of the file.
        with contextlib.suppress(FileExistsError):
            os.symlink(provider, self.folder / (soname_of(provider) or provider.name))
        search = f"-Wl,--disable-new-dtags,-rpath,{self.folder},-rpath,{path.parent}"
        return [f"-L{path.parent}", "-Wl,--no-as-needed", str(path), "-Wl,--as-needed", search]

    def _compile(self, source: Path) -> Path:
        target = self.objects / "-".join(source.relative_to(SUITE).parts)
        if source.suffix == ".rs":
            return build(Path(f"{target}.a"), [*_RUSTC.split(), source], [source])
        headers = sorted([*_HARNESS.glob("*.h"), *source.parent.glob("Inputs/*.h")])
        command = ["gcc", "-c", *_FLAGS.split(), f"-I{LUAJIT_HEADERS}", str(source)]
        return build(Path(f"{target}.o"), command, [source, *headers])

    def _stand_ins(self) -> Path:
        source = _HARNESS / "missing.S"
        names = ",".join(self.unwinder.missing)
        return build(self.folder / "missing.o", ["gcc", "-c", f"-DNAMES={names}", source], [source])

    def program(self, file: Path) -> Path:
        text = file.read_text()
        sources = [file, *(_HARNESS / name for name in _HARNESS_SOURCES)]
        sources += [file.parent / name for name in directives(text, "WITH")]
        objects = [self._stand_ins(), *map(self._compile, sources)]
        libraries = []
        if "luajit" in directives(text, "REQUIRES"):
            libraries = ["-l:libluajit-5.1.a" if self.unwinder.is_static else "-lluajit-5.1"]
        driver = "g++" if file.suffix == ".cc" else "gcc"
        command = [driver, "-pie", "-pthread", "-Wl,--gc-sections,--strip-debug", *map(str, objects)]
        command += [*libraries, *self._link_flags, "-ldl"]
        linked = [] if self.unwinder.is_preloaded else [self.unwinder.path, *self.unwinder.files]
        try:
            return build(self.folder / f"{file.parent.name}-{file.stem}", command, objects + linked)
        except BuildError as error:
            raise LinkError(str(error)) from error
