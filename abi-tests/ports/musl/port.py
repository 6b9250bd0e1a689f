"""Turns lit's configuration to a build for musl. `run`, beside this, makes what it needs."""

from typing import Any

# The tools that work as well on a program for musl. Sanitizers and Debian's libraries do not.
KEPT_FEATURES = {"x86_64", "aarch64", "full", "gdb", "ld.gold", "ld.lld", "mold", "namespaces"}
KEPT_FEATURES |= {"luajit-dev", "static-libs", "strace", "valgrind"}


def configure(config: Any, substitutions: dict[str, Any]) -> None:
    config.environment["PATH"] = f"{substitutions['build']}/toolchain/bin:{config.environment['PATH']}"
    config.available_features = config.available_features & KEPT_FEATURES | {"musl"}
