"""lit configuration for uncoil's own tests, and the substitutions that they use."""

import ctypes
import os
import runpy
import sys
from pathlib import Path

tests = Path(__file__).resolve().parent
root = tests.parent
support = tests / "support"
build = Path(lit_config.params.get("build", root / "build")).resolve()

sys.path.insert(0, str(support))
import features
from bash_format import BashFormat

SLOW = [
    "/built-by-clang",
    "/conformance/self/",
    "/docs/commands",
    "/fast-paths",
    "/benchmarks",
    "/differential",
    "/fuzz/",
]

config.name = "uncoil"
# The long tests say `REQUIRES: full`. `--param full=1` runs them all, and `full=PATTERN` some.
full = lit_config.params.get("full")
config.test_format = BashFormat(SLOW, "" if full == "1" else full)
config.suffixes = [".c", ".cc", ".rs", ".lua", ".test"]
config.excludes = ["Inputs", "conformance"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")

config.environment["PATH"] = os.environ["PATH"]
config.environment["HOME"] = os.environ.get("HOME", "/")
config.environment["LC_ALL"] = "C"
for name in ["TEST_TIME_LIMIT", "LLVM_PREFIX", "CARGO_HOME", "RUSTUP_HOME"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]
# lit passes these on, but the tests choose the unwinder and their tools' settings themselves.
sanitizer_options = [f"{sanitizer}_OPTIONS" for sanitizer in ["ASAN", "LSAN", "UBSAN"]]
for name in ["LD_PRELOAD", "LD_LIBRARY_PATH", "FILECHECK_OPTS", "TERM", *sanitizer_options]:
    config.environment.pop(name, None)

# Tests weigh resident memory, which some kernels round up to huge pages at moments of their own
# choosing. Every test inherits this setting.
PR_SET_THP_DISABLE = 41
ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, [PR_SET_THP_DISABLE, 1, 0, 0, 0]))

config.available_features |= {"full"} | features.probe(config.environment["PATH"])
linkers = {"ld.gold": "gold", "ld.lld": "lld", "mold": "mold"}
installed = [name for feature, name in linkers.items() if feature in config.available_features]
config.environment["TEST_LINKERS"] = " ".join(["bfd", *installed])

substitutions = {
    "cc": "gcc",
    "cxx": "g++",
    "python": sys.executable,
    "root": root,
    "build": build,
    "support": support,
    "include": f"-I{root}/unwind/include -I{support}",
    # The run path also leads to the drop-in.
    "link": f"-L{build} -Wl,-rpath,{build} -luncoil",
    "dropin": build / "libgcc_s.so.1",
    "system_libgcc": "$(gcc -print-file-name=libgcc_s.so.1)",
    "uncoil": build / "uncoil",
    # `%unwound [--walks] [NAME=VALUE...] PROGRAM` fails unless uncoil counts a throw, or a frame.
    "unwound": support / "unwound",
    "preloaded": f"{support}/unwound LD_PRELOAD={build}/libgcc_s.so.1",
    # Sanitizers need this on some kernels.
    "fixed_addresses": "setarch -R",
    "static_link": f"-L{build} -luncoil",
    "luajit_include": "-I/usr/include/luajit-2.1",
}
# `--param port=NAME` tests a build for another platform, with that port's compilers.
if port := lit_config.params.get("port"):
    runpy.run_path(str(tests / "ports" / port / "port.py"))["configure"](config, substitutions)
elif "aarch64" in config.available_features:  # Many tests hold x86-64 code.
    config.test_format.only = (tests / "ports/aarch64/tests.txt").read_text().splitlines()
config.substitutions += [(rf"%{name}\b", str(text)) for name, text in substitutions.items()]
