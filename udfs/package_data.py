"""Data files, tenor's own and those of installed packages."""

from importlib.util import find_spec
from pathlib import Path


def package_file(package: str, name: str) -> Path:
    """Found without importing the package: textblob is slow to import, and textblob-fr fails to."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(package)
    return Path(spec.origin).parent / name


def conf_lines(name: str) -> list[str]:
    """The lines of a file in conf/, without blank ones and comments."""
    lines = package_file("tenor.conf", name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("# ")]
