"""usage: damage.py FILE COUNT COMMAND...

Runs the command on COUNT damaged copies of an ELF file, which it gets in place of {}. Each run must
end by itself, with 0 or with 1 and a message.
"""

import random
import subprocess
import sys
from pathlib import Path


def main(original: Path, count: int, command: list[str]) -> None:
    contents = original.read_bytes()
    in_use = [offset for offset, byte in enumerate(contents) if byte != 0]
    copy = original.with_suffix(".damaged")
    generator = random.Random(1)
    statuses = set()
    for _ in range(count):
        damaged = bytearray(contents)
        for offset in generator.sample(in_use, generator.choice([2, 20, 100])):
            damaged[offset] = generator.choice([0, 0xFF, generator.randrange(256)])
        copy.write_bytes(damaged)
        words = [word.replace("{}", str(copy)) for word in command]
        result = subprocess.run(words, capture_output=True, timeout=60)
        if result.returncode != 0 and (result.returncode != 1 or not result.stderr):
            sys.exit(f"{copy}: status {result.returncode}, {result.stderr!r}")
        statuses.add(result.returncode)
    if statuses != {0, 1}:
        sys.exit(f"every run ended with {statuses}: the damage tests too little")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
