git: https://github.com/NVIDIAGameWorks/kaolin.git
on_pypi: false
source: its setup.py
packages: [cython]
build:
  environment: {IGNORE_TORCH_VER: 1}  # Otherwise it refuses every torch that came out after it.
