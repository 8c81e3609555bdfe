"""What matrixbuild adds to a conda prefix: a toolkit laid out as NVIDIA's is, pins, and scripts that activate it."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from ...render.context import CXX_RUNTIME, Renderer
from ...util.files import write_atomically
from ...util.findings import Finding

TOOLKIT_PROGRAMS = "bin2c compute-sanitizer crt cudafe++ cuobjdump fatbinary nvdisasm nvlink ptxas"
TORCH_AND_ITS_LIBRARIES = re.compile(r"torch(vision|audio)?|(pytorch-)?triton|nvidia-(?!ml-py).*")


class State(Struct, frozen=True):
    """What a prefix notes about itself. The file is written last, so a prefix that has it is complete."""

    content: str
    works: bool = False  # Every check passed in it.
    # With these, `verify --prefix` finds the records and the checks without reading the project again.
    root: str | None = None
    matrix_file: str | None = None
    matrix_text: str | None = None
    checks: tuple[str, ...] = ()
    archs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    path: Path

    @property
    def own(self) -> Path:
        return self.path / "opt/matrixbuild"

    @property
    def python(self) -> str:
        return str(self.path / "bin/python")

    @property
    def site(self) -> Path:
        return next(each for each in self.path.glob("lib/python3.*/site-packages") if not each.parent.is_symlink())

    @property
    def state(self) -> State | None:
        try:
            return msgspec.json.decode((self.own / "state.json").read_bytes(), type=State)
        except (OSError, msgspec.MsgspecError):
            return None

    def save(self, state: State) -> None:
        write_atomically(self.own / "state.json", msgspec.json.encode(state))

    @property
    def compiler_variables(self) -> dict[str, str]:
        cuda = self.own / "cuda"
        return {
            "CC": str(self.path / "bin/gcc"),
            "CXX": str(self.path / "bin/g++"),
            "CUDA_HOME": str(cuda),
            "CUDA_PATH": str(cuda),
            "LIBRARY_PATH": str(cuda / "lib64/stubs"),
            "PYTHONNOUSERSITE": "1",
        }

    @property
    def task_variables(self) -> dict[str, str]:
        """All that a build or a probe gets."""
        return self.compiler_variables | {
            "PATH": f"{self.own}/cuda/bin:{self.path}/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "USER": "user",
            "MATRIXBUILD_PREFIX": str(self.path),
            "MATRIXBUILD_FINDINGS": str(self.own / "findings"),
            "MATRIXBUILD_WORKSPACE": "/nonexistent",  # Only the start check sees the project, and only a copy.
        }

    def note(self, finding: Finding) -> None:
        """Beside those of templates/setup/wanted/findings.py."""
        folder = self.own / "findings"
        write_atomically(folder / f"{len(list(folder.glob('*'))):05}.json", msgspec.json.encode(finding))

    def lay_out_toolkit(self, renderer: Renderer) -> None:
        """After torch is installed, since cuDNN is the one that comes with it."""
        cuda, target = self.own / "cuda", self.path / "targets/x86_64-linux"
        cudnn = next(self.site.glob("nvidia/cudnn"), self.path)
        links = {cuda / "nvvm": self.path / "nvvm"}
        links |= {cuda / "bin" / name: self.path / "bin" / name for name in TOOLKIT_PROGRAMS.split()}
        links |= {
            cuda / "include" / each.name: each for each in (*target.glob("include/*"), *cudnn.glob("include/cudnn*"))
        }
        links |= {cuda / "lib64" / each.name: each for each in target.glob("lib/*")}
        for library in cudnn.glob("lib/libcudnn.so.[0-9]"):
            links[cuda / "lib64/libcudnn.so"] = library
        # conda-forge keeps this library where only an activated environment's linker would look.
        links[self.site / "torch/lib/libtorch_python.so"] = self.path / "lib/libtorch_python.so"
        for link, real in links.items():
            if real.exists() and not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(real)
        self._write_script(renderer, "nvcc", cuda / "bin/nvcc")
        write_atomically(self.site / CXX_RUNTIME, renderer.prefix_file(CXX_RUNTIME))

    def pin_torch(self, installed: Mapping[str, str], limits: Sequence[str]) -> None:
        """So that a later `pip install` replaces neither torch nor the NumPy that the extensions were built for."""
        pins = [f"{name}=={version}" for name, version in installed.items() if TORCH_AND_ITS_LIBRARIES.fullmatch(name)]
        pins += ["numpy<2"] if installed.get("numpy", "").startswith("1.") else []
        pins += [each for each in limits if re.search("[<>=]", each)]
        write_atomically(self.own / "pins.txt", "".join(f"{each}\n" for each in sorted(set(pins))))
        write_atomically(self.path / "pip.conf", f"[install]\nconstraint = {self.own}/pins.txt\n")

    def write_activation(self, renderer: Renderer, archs: Sequence[str]) -> None:
        variables = self.compiler_variables | {"UV_CONSTRAINT": str(self.own / "pins.txt")}
        if archs:
            for_cmake = (re.sub(r"\.|\+PTX", "", arch) + ("" if "+PTX" in arch else "-real") for arch in archs)
            variables |= {"TORCH_CUDA_ARCH_LIST": ";".join(archs), "CUDAARCHS": ";".join(for_cmake)}
        values = {"variables": variables, "changed": [*variables, "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH"]}
        # The name sorts after the scripts of conda's packages.
        self._write_script(renderer, "on-activate.sh", self.path / "etc/conda/activate.d/zz-matrixbuild.sh", **values)
        self._write_script(
            renderer, "on-deactivate.sh", self.path / "etc/conda/deactivate.d/zz-matrixbuild.sh", **values
        )
        self._write_script(renderer, "activate", self.path / "activate")
        self._write_script(renderer, "enter", self.own / "enter")

    def link_checkout(self, script: Path, checkout: Path, homes: str) -> None:
        """Makes the project work as an editable install would."""
        shutil.copy(script, self.site)
        write_atomically(self.site / "matrixbuild_checkout.txt", homes)
        write_atomically(self.site / "matrixbuild_checkout.folder", bytes(checkout))
        write_atomically(self.site / "matrixbuild_checkout.pth", "import matrixbuild_checkout\n")

    def _write_script(self, renderer: Renderer, template: str, path: Path, **values: object) -> None:
        write_atomically(path, renderer.prefix_file(template, prefix=self.path, **values))
        path.chmod(0o755)
