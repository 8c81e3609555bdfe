"""prefix.py FOLDER RUN-FLAG...: one combination from cold as an image and as a prefix, and then as a second prefix.

Each side has an empty cache. The engine must hold no layer of that combination, and no cached download.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from matrixbuild.util.resources import GB


def timed(folder: Path, *flags: str) -> float:
    folder.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    command = [sys.executable, "-m", "matrixbuild", "run", "--check=toolchain", *sys.argv[2:], *flags]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - started


def used(folder: Path) -> tuple[int, int]:
    """Bytes and files. A file that has several links counts once, as it does for a quota."""
    blocks = {status.st_ino: status.st_blocks for status in map(Path.lstat, folder.rglob("*"))}
    return 512 * sum(blocks.values()), len(blocks)


def main() -> None:
    out = Path(sys.argv[1]).resolve()
    out.mkdir()
    # The image goes second, so that a mirror warmed by the first side never flatters the prefix.
    prefixes, before = out / "prefixes", (0, 0)
    for name in ("first", "second"):
        seconds = timed(prefixes / "records", f"--cache={prefixes}/cache", f"--prefix={prefixes / name}")
        after = used(prefixes)
        print(f"{name} prefix: {seconds:.0f} s, {(after[0] - before[0]) / GB:.2f} GB, {after[1] - before[1]} files")
        before = after
    print(f"image: {timed(out / 'image', f'--cache={out}/image/cache', '--base=portable'):.0f} s")
    shutil.rmtree(prefixes)


if __name__ == "__main__":
    main()
