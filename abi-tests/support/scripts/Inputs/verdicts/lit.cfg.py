"""A suite for run-lines.test, whose tests are meant to fail."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
from bash_format import BashFormat

config.name = "verdicts"
config.suffixes = [".txt"]
config.test_format = BashFormat(["slow"])
config.test_exec_root = lit_config.params["scratch"]
config.environment["TEST_TIME_LIMIT"] = lit_config.params["seconds"]
