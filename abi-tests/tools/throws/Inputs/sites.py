"""usage: sites.py REPORT

Prints a JSON report's sites in an order that time does not affect, having checked its sums.
"""

import json
import sys
from pathlib import Path
from typing import Any


def place(site: dict[str, Any], verb: str) -> str:
    name = site[f"{verb}_at"]
    lua = {False: "", True: "Lua under ", None: "Lua or "}[site.get(f"{verb}_in_lua", False)]
    return "-" if name is None else f"{lua}{name['function']}:{name['line']}"


report = json.loads(Path(sys.argv[1]).read_text())
total, sites = report["total"], report["sites"]
assert sum(site["count"] for site in sites) + total["without_site"] == total["count"]
times = [site["nanoseconds"] for site in sites]
assert times == sorted(times, reverse=True) and sum(times) == total["nanoseconds"]
for site in sorted(sites, key=lambda site: (site["type"], site["rethrow"], site["count"])):
    assert (site["nanoseconds"] > 0) == (site["outcome"] == "caught"), site
    print(
        f"{site['count']} {site['type']}, {'rethrown' if site['rethrow'] else 'thrown'}",
        f"{place(site, 'thrown')}, {site['outcome']} {place(site, 'ended')},",
        f"{site['frames_crossed']} frames",
    )
print("total", total["count"], "rethrows", total["rethrows"])
for problem in report["problems"]:
    print("problem:", problem)
