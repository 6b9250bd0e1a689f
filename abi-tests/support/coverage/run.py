"""Builds uncoil with gcov's counters, runs the tests on it, and has gcovr report. Only C is counted,
and only in processes that call exit."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PRODUCT = ("unwind", "personality", "compat")
# The archives are linked with -r -nostdlib, so gcov's runtime is named here to go inside them.
CFLAGS = "-Og -g --coverage -fprofile-update=atomic -Wl,-u,__gcov_init,-u,__gcov_merge_add -lgcov"
# These build their own copy of the code, or run none of it, and so would add nothing but time.
UNCOUNTED = (
    r":: (support|fuzz|package/install|package/toolchains)/"
    r"|built-by-clang|without-dl-find|/mutants|/guards|/fast-paths"
)


def report(build: Path, minimum: float) -> int:
    """Each file's share and the lines that did not run, and the same as annotated pages."""
    (build / "html").mkdir(exist_ok=True)
    return subprocess.call(
        [
            "gcovr",
            *(f"--filter={ROOT}/{folder}/" for folder in PRODUCT),
            f"--root={ROOT}",
            f"--fail-under-line={minimum}",
            f"--html-details={build}/html/index.html",
            "--txt",
            "--print-summary",
            build / "obj",
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", help="folders or files under abi-tests; default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", action="store_true", help="add to the counts of the last run")
    parser.add_argument("--report-only", action="store_true", help="build and run nothing")
    parser.add_argument("--minimum", type=float, default=0, help="fail below this percentage")
    options = parser.parse_args()
    build = options.build.resolve() / "coverage"
    if not shutil.which("gcovr"):
        sys.exit("coverage: gcovr is not installed. On Debian 12: apt-get install gcovr")

    if not options.report_only:
        make = ["make", "-s", "-C", str(ROOT), f"BUILD={build}", f"CFLAGS={CFLAGS}", "CC=gcc"]
        if subprocess.run(make).returncode != 0:
            return 1
        for counters in [] if options.keep else build.glob("obj/**/*.gcda"):
            counters.unlink()
        # Tests of exports, stack use and system calls rightly fail here, so failures are only listed.
        lit = [str(ROOT / "abi-tests/support/run-lit.sh"), str(build), "--filter-out", UNCOUNTED]
        with (build / "tests.log").open("w") as log:
            subprocess.run([*lit, *options.tests], stdout=log, stderr=log)
        summary = (build / "tests.log").read_text(errors="replace").rpartition("*" * 20)[2]
        print(summary.strip(), end="\n\n")
    if not (build / "obj").is_dir():
        sys.exit(f"coverage: {build} holds no instrumented build")
    return report(build, options.minimum)


if __name__ == "__main__":
    sys.exit(main())
