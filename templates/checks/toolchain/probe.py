from __future__ import annotations

import ctypes
import filecmp
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import torchvision_release
from probekit import Probe, main, output, require

# A library's name and major version, as in libcublasLt.so.12.9.1.4. The driver's own are not among them.
CUDA_LIBRARY = re.compile(
    r"lib(cu(blas|dart|dnn|fft|file|pti|rand|solver|sparse)|nccl|nvJitLink|nvrtc|nvshmem)\w*\.so\.\d+"
)


def require_version(probe: Probe, axis: str, tool: str, measured: str) -> None:
    promised = probe.expected.get(axis)
    release = re.split(r"[^\d.]", measured)[0].rstrip(".")  # 2.5.1.post303, 0.20.1a0+9f8010e
    holds = not promised or f"{release}.".startswith(f"{promised}.")
    require(holds, "version-mismatch", f"{tool} is {measured}, not the promised {promised}")
    probe.shown(f"{tool} is {measured}")


def nvcc_version() -> str:
    require(shutil.which("nvcc"), "cuda-home-missing", "there is no nvcc")
    return str(re.findall(r", V([\d.]+)", output("nvcc", "--version"))[0])


def show_compilers(probe: Probe) -> None:
    """A host, or someone else's image, promised nothing: it only has to compile."""
    compiler = os.environ.get("CXX", "c++").split()
    probe.shown(f"the host compiler is {output(*compiler, '--version').splitlines()[0]}")
    probe.shown(f"nvcc is {nvcc_version()}")


def check_promises(probe: Probe) -> None:
    require_version(probe, "python", "python", output("python", "--version").split()[1])
    same_pip = output("pip", "--version") == output("python", "-m", "pip", "--version")
    require(same_pip, "version-mismatch", "the pip on PATH belongs to another Python")
    for tool in ("gcc", "g++"):
        require_version(probe, "gcc", tool, output(tool, "-dumpfullversion", "-dumpversion"))
    for variable in ("CC", "CXX"):
        require(os.environ.get(variable), "version-mismatch", f"{variable} is not set")
        require_version(probe, "gcc", variable, output(os.environ[variable], "-dumpfullversion", "-dumpversion"))

    require(os.environ.get("CUDA_HOME"), "cuda-home-missing", "CUDA_HOME is not set")
    # In a prefix, conda's own nvcc and any of the machine's come later on PATH.
    prefix = os.environ.get("MATRIXBUILD_PREFIX")
    folders = [*os.get_exec_path()[: 1 if prefix else None], os.environ["CUDA_HOME"] + "/bin"]
    found = sorted({str(Path(folder, "nvcc").resolve()) for folder in folders if Path(folder, "nvcc").exists()})
    require(len(found) <= 1, "multiple-nvcc", f"there is more than one nvcc: {', '.join(found)}")
    require_version(probe, "cuda", "the only nvcc", nvcc_version())
    require(shutil.which("ninja"), "ninja-missing", "ninja is not on PATH")
    has_driver = Path(prefix, "lib/libcuda.so.1").exists() if prefix else driver_loads()
    require(not has_driver, "driver-in-image", f"the {'prefix' if prefix else 'image'} holds libcuda.so.1")


def driver_loads() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def check_torch(probe: Probe) -> None:
    import torch

    require_version(probe, "torch", "torch", torch.__version__)
    require(torch.version.cuda, "torch-cpu-only", f"torch {torch.__version__} was built without CUDA")
    require_version(probe, "torch_cuda", "torch's CUDA", torch.version.cuda)
    probe.shown(f"torch's cuDNN is {torch.backends.cudnn.version()}")
    check_libraries(probe, Path(torch.__file__).parent)
    if probe.expected:
        probe.shown(f"torch's NCCL is {nccl_release(torch.cuda.nccl.version())}")


def nccl_release(version: int | tuple[int | str, ...]) -> str:
    """Before torch 1.10 it is NCCL's own code: 2708 for 2.7.8, and from 2.9 on, 21003 for 2.10.3."""
    if isinstance(version, int):
        major, rest = divmod(version, 1000 if version < 10000 else 10000)
        version = (major, *divmod(rest, 100))
    return ".".join(map(str, version))


def own_library_folders(package: Path) -> list[Path]:
    """Where this torch's installation put CUDA libraries. One that was built against a toolkit may have none."""
    site, folders = package.parent, [package / "lib"]
    metadata = b"".join(path.read_bytes() for path in site.glob("torch-*.dist-info/METADATA"))
    if re.search(rb"^Requires-Dist: (nvidia-|cuda-toolkit)", metadata, re.MULTILINE):
        return [*folders, *site.glob("nvidia/*/lib"), site / "cusparselt/lib"]
    prefix = next((parent for parent in site.parents if any(parent.glob("conda-meta/pytorch-[0-9]*.json"))), None)
    return [*folders, prefix / "lib"] if prefix else folders


def mapped_cuda_libraries() -> list[Path]:
    rows = [line.split(maxsplit=5) for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()]
    mapped = {Path(row[5]) for row in rows if len(row) == 6}
    return sorted(path for path in mapped if CUDA_LIBRARY.match(path.name) and path.is_file())


def copies_among(library: Path, folders: list[Path]) -> list[Path]:
    name = ".".join(library.name.split(".")[:3])
    return [path for folder in folders for path in (*folder.glob(name), *folder.glob(f"{name}.*")) if path.is_file()]


def check_libraries(probe: Probe, package: Path) -> None:
    """`package` is the folder of the torch that has been imported. An identical copy counts as torch's own."""
    folders = own_library_folders(package)
    own, foreign = [], []
    for library in mapped_cuda_libraries():
        copies = copies_among(library, folders)
        if any(library.samefile(copy) or filecmp.cmp(library, copy, shallow=False) for copy in copies):
            own.append(library)
        elif copies:
            foreign.append(library)
    # cuBLAS works only with the cuBLASLt of its own release.
    has_own_cublas = any(library.name.startswith("libcublas") for library in own)
    for library in foreign:
        is_mixed = has_own_cublas and library.name.startswith("libcublas")
        message = f"torch loaded {library} in place of its own {copies_among(library, folders)[0]}"
        # A host may replace a library on purpose. An image that matrixbuild built must replace none.
        require(not (is_mixed or probe.expected), "library-shadowed", message)
        probe.shown(message)
    if own and not foreign:
        probe.shown(f"torch loaded its own CUDA libraries: {', '.join(each.name.split('.')[0] for each in own)}")


def wants_torchvision(probe: Probe) -> bool:
    return bool(probe.expected or importlib.util.find_spec("torchvision"))


def check_torchvision(probe: Probe) -> None:
    import torchvision

    require_version(probe, "torchvision", "torchvision", torchvision_release(torchvision.__version__))
    require(torchvision.version.cuda, "torchvision-mismatch", "torchvision was built without CUDA")
    check_torchvision_operator(probe, "cpu")


def check_torchvision_operator(probe: Probe, device: str) -> None:
    import torch
    import torchvision

    boxes = torch.tensor([[0.0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]], device=device)
    kept = torchvision.ops.nms(boxes, torch.tensor([0.9, 0.8, 0.7], device=device), 0.5)
    probe.require_close(f"torchvision's compiled nms on {device}", kept.tolist(), [0, 2], 0)


def compile_kernel(probe: Probe) -> Path:
    folder = Path(tempfile.mkdtemp(), "kernel")
    shutil.copytree(Path(__file__).with_name("kernel"), folder)
    environment = dict(os.environ, TORCH_CUDA_ARCH_LIST=";".join(probe.archs), MATRIXBUILD_SOURCE=str(folder))
    wrappers = os.environ.get("MATRIXBUILD_CACHED", "").split()
    subprocess.run(
        [*wrappers, sys.executable, "setup.py", "build_ext", "--inplace"], cwd=folder, env=environment, check=True
    )
    (binary,) = folder.glob("saxpy*.so")
    if probe.carried:
        shutil.copy(binary, probe.carried)
    return binary


def carried_kernel(probe: Probe) -> Path | None:
    return next(probe.carried.glob("saxpy*.so"), None) if probe.carried else None


def load_kernel(probe: Probe) -> ctypes.CDLL:
    import torch  # noqa: F401  The kernel links to torch's libraries.

    binary = carried_kernel(probe) or compile_kernel(probe)
    probe.require_cuda_code(binary)
    library = ctypes.CDLL(str(binary))
    probe.shown("the compiled kernel loads")
    return library


def compare_with_formula(probe: Probe, values: list[float]) -> None:
    probe.require_close("the kernel on the GPU", values, [2.0 * index + 1 for index in range(1000)], 0)


def with_libraries(left: Any, right: Any, bias: Any, images: Any, filters: Any) -> dict[str, Any]:
    """torch takes cuBLAS for a plain product, cuBLASLt for one with a bias, and cuDNN for a convolution."""
    from torch.nn.functional import conv2d, linear

    return {
        "a half-precision product": left.half() @ right.half().t(),
        "a half-precision linear layer": linear(left.half(), right.half(), bias.half()),
        "a convolution": conv2d(images, filters),
    }


def reference(left: Any, right: Any, bias: Any, images: Any, filters: Any) -> dict[str, Any]:
    product = (left[:, None] * right).sum(2)
    windows = images.unfold(2, 3, 1).unfold(3, 3, 1)
    return {
        "a half-precision product": product,
        "a half-precision linear layer": product + bias,
        "a convolution": (windows[:, None] * filters[:, :, None, None]).sum((2, 5, 6)),
    }


def run(compute: Any, device: str) -> dict[str, list[float]]:
    """The inputs are small whole numbers, whose sums are exact in half precision and in TF32."""
    import torch

    torch.manual_seed(0)
    shapes = [(32, 128), (64, 128), (64,), (2, 8, 10, 10), (16, 8, 3, 3)]
    results = compute(*(torch.randint(-2, 3, shape).float().to(device) for shape in shapes))
    return {name: result.float().flatten().tolist() for name, result in results.items()}


def compare(probe: Probe, results: dict[str, list[float]], where: str) -> None:
    for name, expected in run(reference, "cpu").items():
        # cuDNN may choose a Winograd or FFT algorithm, which rounds.
        probe.require_close(f"{name} on the {where}", results[name], expected, 5e-3)


def check_cublas_and_cudnn(probe: Probe) -> None:
    import torch

    compare(probe, run(with_libraries, "cuda"), "GPU")
    uses_cudnn = torch.backends.cudnn.is_acceptable(torch.ones(1, device="cuda"))
    require(uses_cudnn or not probe.expected, "cuda-library-missing", "torch did not use cuDNN for the convolution")
    probe.shown(f"the convolution ran {'with' if uses_cudnn else 'without'} cuDNN")


def without_gpu(probe: Probe) -> None:
    if probe.expected:
        check_promises(probe)
    elif not carried_kernel(probe):
        show_compilers(probe)
    check_torch(probe)
    if wants_torchvision(probe):
        check_torchvision(probe)
    load_kernel(probe)


def on_gpu(probe: Probe) -> None:
    import torch

    x = torch.arange(1000, dtype=torch.float32, device="cuda")
    y = torch.ones_like(x)
    saxpy = load_kernel(probe).saxpy
    saxpy.argtypes = [ctypes.c_int, ctypes.c_float, ctypes.c_void_p, ctypes.c_void_p]
    saxpy.restype = ctypes.c_char_p
    error = saxpy(len(x), 2.0, x.data_ptr(), y.data_ptr())
    if error:
        raise RuntimeError(f"CUDA error: {error.decode()}")
    compare_with_formula(probe, y.tolist())
    check_cublas_and_cudnn(probe)
    if wants_torchvision(probe):
        check_torchvision_operator(probe, "cuda")


if __name__ == "__main__":
    main(without_gpu, on_gpu)
