"""Turns lit's configuration to a build for AArch64. `run`, beside this, makes what it needs."""

import shutil
from pathlib import Path
from typing import Any

# The tools that work as well on a program for another CPU.
KEPT_FEATURES = {"glibc", "full", "clang", "clang-19", "ld.gold", "ld.lld", "static-libs"}


def configure(config: Any, substitutions: dict[str, Any]) -> None:
    tools = f"{substitutions['build']}/toolchain"
    config.environment["PATH"] = f"{tools}/bin:{config.environment['PATH']}"
    config.environment["LD_PRELOAD"] = f"{tools}/exec-by-qemu.so"
    config.environment["QEMU_LD_PREFIX"] = "/usr/aarch64-linux-gnu"
    # The architecture's own cipher for signatures is many times slower to emulate.
    config.environment["QEMU_CPU"] = "max,pauth-impdef=on"
    config.available_features = config.available_features & KEPT_FEATURES | {"aarch64", "qemu"}
    config.environment["TEST_LINKERS"] = config.environment["TEST_LINKERS"].replace(" mold", "")
    if shutil.which("qemu-system-aarch64") and shutil.which("cpio"):
        config.available_features.add("qemu-system")
    fetched = Path.home() / ".cache/uncoil"
    for name in ["debian-arm64", "newer-aarch64"]:  # `fetch` installs these.
        if (fetched / name / "is-complete").exists():
            config.available_features.add(name)
        substitutions[name.replace("-", "_")] = fetched / name
    substitutions["fixed_addresses"] = "env"
