"""Times reading a made-up project of 10,000 files, as a whole process. Run it on an idle machine."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

RUNS = 5
FILES = 10_000
READ = """
import pathlib, sys, matrixbuild.project.read
assert len(matrixbuild.project.read.read_project(pathlib.Path(sys.argv[1])).extensions) == 22
"""
BODY = "def step(batch, weight):\n    total = torch.einsum('ij,jk', batch, weight)\n    return total.relu()\n\n\n" * 80
SETUP = "setup(name='{0}', ext_modules=[CUDAExtension('{0}', ['k.cu'])])\n"
JIT = "from torch.utils.cpp_extension import load\nkernel = load('{0}', ['{0}/k.cu'])\n"


def write_project(folder: Path) -> None:
    """The slow case: nearly every file is Python, of 8 kB, with imports of its own."""
    pins = "".join(f"  - package{number}=1.{number}=0\n" for number in range(300))
    files = {
        "README.md": "# Install\n```\nconda env create -f env.yml\n```\n" + "Some words on PyTorch.\n\n" * 500,
        "env.yml": f"dependencies:\n  - python=3.9\n  - pytorch=2.0.1\n  - pytorch3d=0.7.4\n{pins}",
        "train.py": "import torch_scatter\n",
    }
    for number in range(10):
        files |= {f"op{number}/setup.py": SETUP.format(f"op{number}"), f"op{number}/k.cu": ""}
        files |= {f"jit{number}/backend.py": JIT.format(f"jit{number}") + BODY, f"jit{number}/k.cu": ""}
    for number in range(FILES - len(files)):
        imports = f"import os\nimport torch\nfrom part{number % 200}.module{number - 200} import step\n"
        files[f"part{number % 200}/module{number}.py"] = imports + BODY
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def cpu_seconds(folder: str) -> float:
    process = subprocess.Popen([sys.executable, "-c", READ, folder])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("Reading failed")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with TemporaryDirectory() as folder:
        write_project(Path(folder))
        times = [cpu_seconds(folder) for _ in range(RUNS)]
    print(f"{FILES:,} files: {statistics.median(times):.2f} s of CPU (median of {RUNS}, at most {max(times):.2f} s)")


if __name__ == "__main__":
    main()
