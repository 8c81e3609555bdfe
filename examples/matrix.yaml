# Your own checks. Run them with: matrixbuild -f examples/matrix.yaml
version: 1
combinations:
  - {python: 3.10, gcc: 12, cuda: 12.4, torch: 2.5.1}

extensions:
  scale:
    path: scale
    pip: [pytest]
    test: pytest -q tests -k cpu
    gpu_test: pytest -q tests -k cuda

  torch_scatter:
    pypi: torch-scatter==2.1.2
    environment: {FORCE_ONLY_CUDA: 1}
    probe: scatter_probe.py
