"""Edits a copy of uncoil's source, and builds only what the edit touches."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[3]
PRODUCT = ["unwind", "personality", "compat"]


class MutationError(Exception):
    """The edit could not be made, or the result could not be built."""


class Mutation(NamedTuple):
    file: str
    code: str  # Must be in the file exactly once. White space is free to differ.
    replacement: str  # {&} stands for the code.

    def apply(self, root: Path) -> str:
        """The text of the file under `root`, as it is with this edit."""
        if not (root / self.file).is_file():
            raise MutationError(f"there is no {self.file}, for `{self.code}`")
        text = (root / self.file).read_text()
        pattern = r"\s+".join(map(re.escape, self.code.split()))
        places = list(re.finditer(pattern, text))
        if len(places) != 1:
            raise MutationError(f"`{self.code}` is in {self.file} {len(places)} times")
        start, end = places[0].span()
        return text[:start] + self.replacement.replace("{&}", text[start:end]) + text[end:]


class Copy:
    """The product's source in `folder`, with the objects that `build` has and their times."""

    def __init__(self, folder: Path, build: Path, targets: list[str]) -> None:
        self.folder = folder
        self.build = folder / "build"
        self.targets = targets
        self._sound = folder / "sound"
        shutil.rmtree(folder, ignore_errors=True)
        for name in PRODUCT:
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy2(ROOT / "Makefile", folder)
        if (build / "obj").exists():
            shutil.copytree(build / "obj", self.build / "obj")
        # Each list of headers names its object by the path that it was built at.
        for listing in self.build.glob("obj/**/*.d"):
            target = listing.relative_to(folder).with_suffix(".o")
            listing.write_text(f"{target}:{listing.read_text().partition(':')[2]}")
        self._make()
        shutil.copytree(self.build / "obj", self._sound)

    def _make(self) -> None:
        # File times are too coarse to tell make of an edit that closely follows a link.
        for library in self.build.glob("*.so.1"):
            library.unlink()
        settings = ("MAKEFLAGS", "CC", "CPPFLAGS", "CFLAGS", "LDFLAGS")  # Each would rebuild all.
        done = subprocess.run(
            ["make", "-s", "BUILD=build", "WERROR=", *(f"build/{name}" for name in self.targets)],
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if name not in settings},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise MutationError(f"make failed:\n{done.stdout}{done.stderr}")

    def _restore(self, mutations: tuple[Mutation, ...]) -> None:
        for mutation in mutations:
            if (ROOT / mutation.file).is_file():
                shutil.copy2(ROOT / mutation.file, self.folder / mutation.file)
        for sound in self._sound.rglob("*.o"):
            current = self.build / "obj" / sound.relative_to(self._sound)
            if not current.exists() or current.stat().st_mtime_ns != sound.stat().st_mtime_ns:
                shutil.copy2(sound, current)

    @contextmanager
    def mutated(self, *mutations: Mutation, prelude: str = "") -> Iterator[None]:
        """Inside, the targets are built with these edits, and `prelude` atop each edited file."""
        try:
            for mutation in mutations:
                (self.folder / mutation.file).write_text(prelude + mutation.apply(self.folder))
            self._make()
            yield
        finally:
            self._restore(mutations)
