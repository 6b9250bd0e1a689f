"""usage: check_docs.py links ROOT | excerpts ROOT | commands ROOT BUILD SCRATCH [PAGE...]

Holds every Markdown file under ROOT to what it says, and prints how many things it checked.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from samples import mismatch

FENCED = re.compile(r"^([ \t]*)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)\)")
SOURCE_SUFFIXES = {
    "c": {".c", ".h"},
    "cpp": {".cc", ".cpp", ".h"},
    "lua": {".lua"},
    "python": {".py"},
}
SAMPLE_KINDS = ["text", "text varying"]
BLOCK_KINDS = ["sh", "sh notest", *SAMPLE_KINDS, "text notest"]
# A misspelt mark after one of these first words would take a block out of the checks.
RESERVED = [[], ["sh"], ["text"], ["txt"], ["output"]]

# One thing checked: where it is, and what is wrong with it, if anything.
Finding = tuple[str, str | None]


@dataclass
class Block:
    place: str
    language: str
    text: str


def project_files(root: Path) -> list[Path]:
    """The files that are not hidden, nor in a folder that `make` has built into."""
    files = []
    for path in sorted(root.iterdir()):
        if path.is_file():
            files.append(path)
        elif path.name == ".ci" or not (path.name[0] in "._" or is_build_folder(path)):
            files += project_files(path)
    return files


def is_build_folder(path: Path) -> bool:
    return path.name == "build" or (path / "libgcc_s.so.1").exists()


def pages(root: Path) -> list[Path]:
    return [path for path in project_files(root) if path.suffix == ".md"]


def blocks(page: Path, root: Path) -> Iterator[Block]:
    text = page.read_text()
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.relative_to(root)}:{line}", match[2].strip(), textwrap.dedent(match[3]))


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ +(.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def check_links(root: Path) -> Iterator[Finding]:
    for page in pages(root):
        for link in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
            if re.match(r"[a-z]+:", link):
                continue
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            problem = None
            if not (target.exists() and target.is_relative_to(root)):
                problem = f"no such file: {link}"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                problem = f"no such heading: {link}"
            yield str(page.relative_to(root)), problem


def tested_files(root: Path) -> list[Path]:
    """The tests build or run everything but an example that no test or `sh` block names."""
    files = project_files(root)
    tests = [path for path in files if path.is_relative_to(root / "abi-tests")]
    named = "".join(path.read_text(errors="replace") for path in tests if path.suffix != ".md")
    commands = [block for page in pages(root) for block in blocks(page, root)]
    named += "".join(block.text for block in commands if block.language == "sh")
    return [path for path in files if "examples" not in path.parts or path.name in named]


def is_excerpt(block: Block, source: Path) -> bool:
    """Whole consecutive lines; only their common indentation may differ."""
    wanted = block.text.splitlines()
    lines = source.read_text().splitlines()
    return bool(wanted) and any(
        textwrap.dedent("\n".join(lines[start : start + len(wanted)])) == "\n".join(wanted)
        for start, line in enumerate(lines)
        if line.strip() == wanted[0].strip()
    )


def check_excerpts(root: Path) -> Iterator[Finding]:
    sources = tested_files(root)
    for page in pages(root):
        for block in blocks(page, root):
            if suffixes := SOURCE_SUFFIXES.get(block.language):
                found = any(is_excerpt(block, path) for path in sources if path.suffix in suffixes)
                yield block.place, None if found else "not an excerpt of any tested file"
            elif block.language in ("bash", "shell", "console", "c++", "cc", "py"):
                yield block.place, f"`{block.language}` escapes the checks: use sh, cpp or python"
            elif block.language not in BLOCK_KINDS and block.language.split()[:1] in RESERVED:
                yield block.place, f"`{block.language}` is none of: {', '.join(BLOCK_KINDS)}"


def copy_project(root: Path, build: Path, scratch: Path) -> None:
    """Commands write files, so they get a copy. Its times are kept, for `make`."""
    shutil.rmtree(scratch, ignore_errors=True)
    for path in project_files(root):
        copy = scratch / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)

    def not_from_make_all(folder: str, names: list[str]) -> list[str]:
        """Other tests are making and deleting files in the rest of the build folder."""
        products = ("obj", "lib", "uncoil", "preload", "empty", "static", "llvm")
        return [name for name in names if folder == str(build) and not name.startswith(products)]

    shutil.copytree(build, scratch / "build", symlinks=True, ignore=not_from_make_all)


def run_block(block: Block, folder: Path) -> tuple[str, str | None]:
    """What it printed, and what went wrong."""
    if re.search(r"\bmake\b[^\n&;|#]* test\b|\.ci/(run|setup)", block.text):
        return "", "installs packages or runs all the tests: mark it `sh notest`"
    # A file and not a pipe, since a block may leave a program running for the next one.
    with tempfile.TemporaryFile("a+", errors="replace") as log:
        command = ["bash", "-e", "-c", block.text]
        status = subprocess.call(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        log.seek(0)
        output = log.read()
    return output, f"exit status {status}\n{block.text}{output}" if status else None


def check_page(page: Path, root: Path, scratch: Path) -> Iterator[Finding]:
    output = None
    for block in blocks(page, root):
        if block.language == "sh":
            output, problem = run_block(block, scratch)
            yield block.place, problem
        elif block.language == "sh notest":
            output = None
        elif block.language in SAMPLE_KINDS:
            if output is None:
                yield block.place, "follows no `sh` block that runs: only output may be `text`"
            else:
                yield block.place, mismatch(block.text, output, block.language == "text varying")


def check_commands(root: Path, build: Path, scratch: Path, *chosen: Path) -> Iterator[Finding]:
    for page in chosen or pages(root):
        if any(block.language == "sh" for block in blocks(page, root)):
            copy_project(root, build, scratch)
        yield from check_page(page, root, scratch)


def main(check: str, root: Path, *paths: Path) -> int:
    if check == "commands":
        findings = list(check_commands(root, *paths))
    else:
        findings = list({"links": check_links, "excerpts": check_excerpts}[check](root))
    problems = [f"{place}: {problem}" for place, problem in findings if problem]
    for problem in problems:
        print(problem, file=sys.stderr)
    print(f"{len(findings)} checked, {len(problems)} wrong")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *(Path(name).resolve() for name in sys.argv[2:])))
