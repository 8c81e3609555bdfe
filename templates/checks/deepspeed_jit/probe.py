from __future__ import annotations

import json
import os
import runpy
import sys
import tempfile
from pathlib import Path

from probekit import Probe, main, require


def build_just_in_time(probe: Probe) -> None:
    folder = tempfile.mkdtemp()
    os.environ.update(DS_ACCELERATOR="cuda", TORCH_EXTENSIONS_DIR=folder)
    from deepspeed import git_version_info
    from deepspeed.ops.op_builder import FusedAdamBuilder

    git_version_info.installed_ops["fused_adam"] = False  # As it is when nothing was prebuilt.
    binary = Path(FusedAdamBuilder().load().__file__)
    require(Path(folder) in binary.parents, "unknown", "DeepSpeed did not compile fused_adam anew")
    probe.archs = []  # It compiles for the GPU that it finds.
    probe.require_cuda_code(binary)
    probe.shown("DeepSpeed compiled fused_adam just in time")


def on_gpu(probe: Probe) -> None:
    build_just_in_time(probe)
    from deepspeed.ops.adam import FusedAdam

    prebuilt = runpy.run_path(json.loads(Path(sys.argv[1]).read_text())["leader"])
    prebuilt["compare_with_adamw"](probe, prebuilt["ten_steps"](FusedAdam, "cuda", adam_w_mode=True))


if __name__ == "__main__":
    main(build_just_in_time, on_gpu)
