"""usage: names.py ROOT

Checks that no two of the product's own types share a name. Ports mirror each other, and the stand-ins'
headers mirror other libraries', so those are left out.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from layers import PORTS, PRODUCT, is_within

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
TAG = re.compile(r"\b(?:struct|union|enum)\s+(\w+)\s*\{")
BODY = re.compile(r"\{[^{}]*\}")
TYPEDEF = re.compile(r"\btypedef\b([^;]*);")
FUNCTION_POINTER = re.compile(r"\(\s*\*\s*(\w+)\s*\)")


def types_defined(text: str) -> set[str]:
    text = ATTRIBUTE.sub("", COMMENT.sub("", text))
    names = set(TAG.findall(text))
    while BODY.search(text):
        text = BODY.sub(" ", text)
    for declaration in TYPEDEF.findall(text):
        if pointer := FUNCTION_POINTER.search(declaration):
            names.add(pointer[1])
            continue
        *kind, name = re.findall(r"\w+", re.split(r"[(\[]", declaration)[0])
        if kind[-1:] != [name]:  # `typedef struct x x` only declares the type.
            names.add(name)
    return names


def clashes(root: Path) -> Iterator[str]:
    places = defaultdict(list)
    for path in sorted(path for folder in PRODUCT for path in (root / folder).rglob("*.[ch]")):
        name = path.relative_to(root)
        is_cpus_header = (root / "unwind/arch" / name.stem).is_dir()
        is_mirror = is_cpus_header or is_within(name, (*PORTS, "compat/llvm"))
        if "examples" not in name.parts and not is_mirror:
            for defined in sorted(types_defined(path.read_text())):
                places[f"the type name {defined}"].append(str(name))
    for what, files in places.items():
        if len(files) > 1:
            yield f"{' and '.join(files)} share {what}"


if __name__ == "__main__":
    found = list(clashes(Path(sys.argv[1])))
    for clash in found:
        print(clash)
    sys.exit(1 if found else 0)
