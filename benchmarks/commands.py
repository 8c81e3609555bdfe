"""Times the commands that need no engine, as whole processes. Run it on an idle machine."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

RUNS = 5
SHORT_LOG_BYTES, LONG_LOG_BYTES = 400_000, 200_000_000
LOG_LINES = (
    b"#12 34.56 \x1b[1m[3/40]\x1b[0m nvcc -I/opt/conda/lib/python3.10/site-packages/torch/include -c src/a.cu\n"
    b"#12 34.57 src/a.cu(41): warning #177-D: variable 'error_code' was declared but never referenced\n"
)
COMMANDS = (
    "--help",
    "explain --cuda 11.8 --gcc 12",
    "explain --gpu 5090 --driver 470 --python 3.8 --gcc 7 --cuda 11.3 --torch 1.10.2+cu113 --torchvision 0.11.3",
    "solve --gpu 'RTX 4090' --driver 535 --check minkowski --torch '>=2.1'",
    "solve --gpu 5090 --check mindspore --python 3.9 --driver 470",
    "plan -f 1000.yaml",
    "plan -f 10000.yaml",
    "plan -f 10000.yaml --json",
    "plan -f too-many.yaml",
    "plan -f alias-bomb.yaml",
    "diagnose short.log",
    "diagnose lines.log",
    "diagnose one-line.log",
)
REFUSED = ("too-many.yaml", "alias-bomb.yaml")
AXES = (
    "python: [3.8, 3.9, 3.10, 3.11, 3.12], gcc: [9, 10, 11, 12], "
    "cuda: [11.3, 11.6, 11.7, 11.8, 12.1, 12.4, 12.6, 12.8, 12.9, 13.0]"
)
TORCHES = ("1.13", "2.0", "2.1", "2.3", "2.4", "2.5", "2.6", "2.7", "2.8", "2.9")


def write_matrices(folder: Path) -> None:
    """200 combinations for each torch. Past the real releases come patch numbers that do not exist."""
    for name, count in (("1000", 5), ("10000", 50), ("too-many", 501)):
        torches = [f"{TORCHES[number % 10]}.{number // 10}" for number in range(count)]
        (folder / f"{name}.yaml").write_text(f"combinations: [{{{AXES}, torch: [{', '.join(torches)}]}}]")
    levels = [f"x-{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]" for level in range(1, 12)]
    (folder / "alias-bomb.yaml").write_text("\n".join(["x-0: &a0 [1]", *levels, "combinations: *a11"]))


def measure(command: str, folder: str) -> tuple[float, float]:
    """Seconds, and the peak in megabytes."""
    started = time.monotonic()
    arguments = [sys.executable, "-m", "matrixbuild", *shlex.split(command)]
    process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((2,) if command.endswith(REFUSED) else (0, 1)):
        sys.exit(f"{command} failed")
    return time.monotonic() - started, usage.ru_maxrss / 1000


def write_log(path: Path, lines: bytes, size: int) -> None:
    with path.open("wb") as log:
        log.writelines(repeat(lines, size // len(lines)))
        log.write(b"fatal error: Python.h: No such file or directory\n")


def main() -> None:
    with TemporaryDirectory() as folder:
        write_log(Path(folder, "short.log"), LOG_LINES, SHORT_LOG_BYTES)
        write_log(Path(folder, "lines.log"), LOG_LINES, LONG_LOG_BYTES)
        write_log(Path(folder, "one-line.log"), LOG_LINES.replace(b"\n", b" "), LONG_LOG_BYTES)
        write_matrices(Path(folder))
        print("| command | median seconds | peak MB |\n| --- | --- | --- |")
        for command in COMMANDS:
            seconds, megabytes = zip(*(measure(command, folder) for _ in range(RUNS)), strict=True)
            print(f"| `{command}` | {statistics.median(seconds):.2f} | {max(megabytes):.0f} |", flush=True)


if __name__ == "__main__":
    main()
