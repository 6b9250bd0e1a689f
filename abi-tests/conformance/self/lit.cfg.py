"""The conformance suite's own tests. They run as uncoil's do, and not as its cases."""

from pathlib import Path

here = Path(__file__).resolve().parent
lit_config.load_config(config, str(here.parent.parent / "lit.cfg.py"))
config.name = "conformance/self"
config.test_source_root = str(here)
config.test_exec_root += "/conformance/self"

# Every test here works in the same folder, so the suite's objects are compiled once.
config.substitutions[:0] = [
    (r"%grade\b", "%python %suite/grade.py --build %build"),
    (r"%suite\b", "%root/abi-tests/conformance"),
]
