"""lit configuration: -Dunwinder=LIBRARY -Dwork=FOLDER [-Dpreload=1] [-Dscratch=FOLDER].

grade.py is the usual way in.
"""

import sys
from pathlib import Path

suite = Path(__file__).resolve().parent
sys.path.insert(0, str(suite))
from driver.cases import SuiteError
from driver.grading import proven_builder
from driver.lit_format import CaseFormat

params = lit_config.params
if "unwinder" not in params or "work" not in params:
    lit_config.fatal("give -Dunwinder=LIBRARY and -Dwork=FOLDER")
try:
    builder = proven_builder(Path(params["unwinder"]), "preload" in params, Path(params["work"]))
except SuiteError as error:
    lit_config.fatal(str(error))

config.name = "conformance"
config.test_format = CaseFormat(builder)
config.excludes = ["self"]
config.test_source_root = str(suite)
config.test_exec_root = params.get("scratch", str(builder.folder))
