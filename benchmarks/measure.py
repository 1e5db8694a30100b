"""Timing whole commands."""

import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

TENOR = str(Path(sys.executable).with_name("tenor"))


class Measured(NamedTuple):
    seconds: float
    gigabytes: float  # The peak of all its processes together, sampled twice a second.
    largest_task: float  # The peak of the largest Python process, in gigabytes.
    driver: float  # The peak of the process that was started, in gigabytes.
    output: str
    disk: float  # The peak growth of the disk that was watched, in gigabytes.


def measure(*command: object, watched: Path = Path()) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started, peak, largest, driver = time.perf_counter(), 0, 0, 0
        process = psutil.Popen([str(part) for part in command], stdout=output, stderr=subprocess.STDOUT)
        sampled, used = started, [psutil.disk_usage(str(watched)).used]
        while process.poll() is None:
            time.sleep(0.005)
            if time.perf_counter() - sampled > 0.5:
                sampled = time.perf_counter()
                used.append(psutil.disk_usage(str(watched)).used)
                with suppress(psutil.Error):
                    sizes = [(each.memory_info().rss, each.name()) for each in (process, *process.children(True))]
                    peak, driver = max(peak, sum(size for size, _ in sizes)), max(driver, sizes[0][0])
                    largest = max([largest, *(size for size, name in sizes if name.startswith("python"))])
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{text[-3000:]}")
    return Measured(seconds, peak / 1e9, largest / 1e9, driver / 1e9, text, (max(used) - used[0]) / 1e9)


def shell(script: str, folder: Path) -> Measured:
    return measure("bash", "-c", f"set -eo pipefail; cd {shlex.quote(str(folder))}\n{script}", watched=folder)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
