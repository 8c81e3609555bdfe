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

  correlation:
    pypi: spatial-correlation-sampler==0.5.0
    sha256: 872d720d3740f3caf0d15620af5180af8a1971568f9c7cda3664757262688d11
    probe: correlation_probe.py
