"""Builds every fuzz target with ASan and UBSan, and runs each in turn. See ../README.md."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent.parent
FOLDERS = [f"unwind/core/{name}" for name in ("base", "dwarf", "site", "step", "modules", "registry")]
CPU = f"unwind/arch/{os.uname().machine}"
FOLDERS += [CPU, "unwind/libc/glibc"]
# These are built only for a target that includes a header whose path has the key.
FURTHER_FOLDERS = {
    "compat/cfa/": ["compat/cfa"],
    "compat/libgcc/": ["compat/libgcc"],
    "personality/": ["personality/lsda", "personality/predict"],
    "unwind/tools/": ["unwind/tools/elf", "unwind/tools/process", f"{CPU}/tools", f"{CPU}/musl", f"{CPU}/trace"],
}
# It reads whatever the kernel says is mapped, which includes ASan's red zones and shadow.
READS_ANYWHERE = ROOT / "unwind/core/base/system.c"
FLAGS = [f"-I{ROOT}", f"-I{ROOT}/unwind/include", "-D_GNU_SOURCE=", "-std=gnu11", "-fPIE"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@dataclass(frozen=True)
class Engine:
    """What makes the inputs, and how to build for it."""

    name: str
    compile: list[str]
    link: list[str]


LIBFUZZER = Engine(
    "libfuzzer", ["clang", "-O1", "-g", "-fsanitize=fuzzer-no-link"], ["-fsanitize=fuzzer"]
)
SEEDED = Engine("seeded", ["gcc", "-O0", "-g1"], [str(FOLDER / "seeded.c")])


def build_library(engine: Engine, names: list[str], work: Path) -> Path:
    """An archive, so that each target takes only what it calls."""
    library = work / "parsers.a"
    text = "".join((FOLDER / f"targets/fuzz_{name}.c").read_text() for name in names)
    further = [item for key, items in FURTHER_FOLDERS.items() if key in text for item in items]
    sources = sorted({path for item in FOLDERS + further for path in (ROOT / item).glob("*.c")})
    headers = [h for top in ("unwind", "personality", "compat") for h in (ROOT / top).rglob("*.h")]
    newest_header = max(path.stat().st_mtime for path in [*headers, Path(__file__)])
    objects = [work / f"{source.parent.name}-{source.stem}.o" for source in sources]
    for source, output in zip(sources, objects):
        newest = max(newest_header, source.stat().st_mtime)
        if not output.exists() or output.stat().st_mtime < newest:
            sanitizers = [] if source == READS_ANYWHERE else SANITIZERS
            command = [*engine.compile, *FLAGS, *sanitizers, "-ffunction-sections"]
            subprocess.run([*command, "-c", source, "-o", output], check=True)
    library.unlink(missing_ok=True)
    subprocess.run(["ar", "rcs", library, *objects], check=True)
    return library


def build_target(engine: Engine, name: str, library: Path) -> Path:
    program = library.parent / name
    command = [*engine.compile, *FLAGS, *SANITIZERS, *engine.link, "-Wl,--gc-sections"]
    source = FOLDER / f"targets/fuzz_{name}.c"
    subprocess.run([*command, source, library, "-o", program], check=True)
    return program


def gather_seeds(name: str, work: Path) -> Path:
    seeds = work / f"{name}.seeds"
    shutil.rmtree(seeds, ignore_errors=True)
    seeds.mkdir()
    if (FOLDER / "seeds" / name).is_dir():
        shutil.copytree(FOLDER / "seeds" / name, seeds, dirs_exist_ok=True)
    if (generator := FOLDER / f"seeds/{name}.sh").exists():
        subprocess.run(["sh", generator, seeds], check=True)
    return seeds


def run_seeded(program: Path, seeds: Path, runs: int) -> bool:
    inputs = sorted(seeds.iterdir())
    return subprocess.run([program, str(runs), f"{program}.input", *inputs]).returncode == 0


def run_libfuzzer(program: Path, seeds: Path, seconds: int, seed: int) -> bool:
    corpus = Path(f"{program}.corpus")
    corpus.mkdir(exist_ok=True)
    log = Path(f"{program}.log")
    options = [f"-max_total_time={seconds}", "-timeout=60", f"-artifact_prefix={program}-"]
    options.append(f"-seed={seed}")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with log.open("w") as output:
        status = subprocess.run([program, *options, corpus, seeds], stderr=output).returncode
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    text = log.read_text(errors="replace")
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", text)
    if status != 0 or done is None:
        print(*text.splitlines()[-60:], f"The whole log is {log}", sep="\n", file=sys.stderr)
        return False
    print(f"{program.name}: {done[1]} inputs, {done[2]} edges, {cpu:.0f} CPU seconds")
    return True


def main() -> int:
    known = sorted(target.stem.removeprefix("fuzz_") for target in FOLDER.glob("targets/*.c"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"default: {' '.join(known)}")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--seconds", type=int, default=600, help="for each target (default: 600)")
    mode.add_argument("--seeded", type=int, metavar="RUNS", help="fixed inputs, with no libFuzzer")
    parser.add_argument("--seed", type=int, default=0, help="libFuzzer's (default: a new one)")
    options = parser.parse_args()
    if unknown := sorted(set(options.targets) - set(known)):
        parser.error(f"no target named {unknown[0]}; there are: {' '.join(known)}")
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    engine = LIBFUZZER if options.seeded is None else SEEDED
    if shutil.which(engine.compile[0]) is None:
        parser.error(f"{engine.compile[0]} is not installed")

    work = options.build.resolve() / "fuzz" / engine.name
    work.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    names, failed = options.targets or known, []
    try:
        library = build_library(engine, names, work)
        for name in names:
            program, seeds = build_target(engine, name, library), gather_seeds(name, work)
            if engine is SEEDED:
                passed = run_seeded(program, seeds, options.seeded)
            else:
                passed = run_libfuzzer(program, seeds, options.seconds, options.seed)
            failed += [] if passed else [name]
            sys.stdout.flush()
    except subprocess.CalledProcessError as error:
        print(f"fuzz: {error.cmd[0]} failed while building", file=sys.stderr)
        return 1
    if failed:
        print(f"fuzz: failed: {' '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
