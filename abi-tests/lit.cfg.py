"""lit configuration for uncoil's own tests. The conformance suite has its own."""

import os
import shutil
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
root = tests.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()

config.name = "uncoil"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cc", ".rs", ".lua", ".test"]
config.excludes = ["Inputs", "bench", "conformance", "support"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")

config.environment["PATH"] = os.environ["PATH"] + ":/usr/lib/llvm-14/bin"
config.environment["HOME"] = os.environ.get("HOME", "/")

for program in ["clang", "ld.lld", "mold", "luajit", "rustc", "gdb", "valgrind", "eu-stack", "lli"]:
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)

config.substitutions += [
    ("%cc", "gcc"),
    ("%cxx", "g++"),
    ("%root", str(root)),
    ("%build", str(build)),
    ("%include", f"-I{root}/unwind/include -I{tests}/support"),
    ("%link", f"-L{build} -Wl,-rpath,{build} -luncoil"),
    ("%dropin", f"{build}/libgcc_s.so.1"),
    ("%uncoil", f"{build}/uncoil"),
]
