from __future__ import annotations

import ctypes
import os
import re
from pathlib import Path

from probekit import Probe, main, output, require

TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
SHAPE = (1, 3, 3, 4)


def loaded_libraries(prefix: str) -> list[Path]:
    mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    return sorted(path for path in mapped if path.name.startswith(prefix))


def select_gpu(probe: Probe) -> None:
    if re.search(r"release 11\.[2-5],", output("nvcc", "--version")):
        # Given CUDA_HOME it would pick its 11.1 plugin, which needs an NVRTC that only 11.1 has.
        os.environ.pop("CUDA_HOME", None)
    import mindspore
    from mindspore import context

    context.set_context(device_target="GPU", mode=context.PYNATIVE_MODE)
    require(context.get_context("device_target") == "GPU", "cpu-only-build", "MindSpore fell back to the CPU")
    plugins = ", ".join(path.name for path in loaded_libraries("libmindspore_gpu")) or "its built-in backend"
    probe.shown(f"MindSpore {mindspore.__version__} takes the GPU target, with {plugins}")
    for library in ("libcudart.so", "libcublas.so", "libcudnn.so"):
        paths = loaded_libraries(library)
        require(paths, "cuda-library-missing", f"MindSpore did not load {library}")
        probe.shown(f"it loaded {paths[0]}")


def without_gpu(probe: Probe) -> None:
    stubs = [stub for folder in ("lib64", "lib", "lib/*") for stub in TOOLKIT.glob(f"{folder}/stubs/libcuda.so")]
    require(stubs, "cuda-library-missing", "the toolkit has no driver stub")
    ctypes.CDLL(str(stubs[0]), ctypes.RTLD_GLOBAL)
    probe.shown("the toolkit's driver stub stands in for a driver, so nothing ran")
    select_gpu(probe)


def compare_with_twos(probe: Probe, values: list[float]) -> None:
    probe.require_close("ones plus ones on the GPU", values, [2.0] * 36, 0)


def add_ones(probe: Probe) -> None:
    import numpy
    from mindspore import Tensor, ops

    ones = Tensor(numpy.ones(SHAPE, numpy.float32))
    total = ops.add(ones, ones).asnumpy()
    require(total.shape == SHAPE, "wrong-result", f"the sum has the shape {total.shape}")
    compare_with_twos(probe, total.flatten().tolist())


def on_gpu(probe: Probe) -> None:
    select_gpu(probe)
    drivers = loaded_libraries("libcuda.so")
    real = drivers and not any("stubs" in path.parts for path in drivers)
    require(real, "gpu-not-exposed", "MindSpore did not load the real driver")
    add_ones(probe)


if __name__ == "__main__":
    main(without_gpu, on_gpu)
