# The combinations that matrixbuild ships. docs/matrix.md describes every key.
version: 1
combinations:
  - {name: A, python: 3.8, gcc: 7.5, cuda: 11.3, torch: 1.10.2, torchvision: 0.11.3}
  - {name: B, python: 3.9, gcc: 9.4, cuda: 11.7, torch: 2.0.1, torchvision: 0.15.2}
  - {name: C, python: 3.9, gcc: 7.3, cuda: 11.1, torch: 1.10.1, pins: {mindspore: 1.5.0}}

  # These need only PyPI, conda-forge and Debian. The first is the nearest such to A, and the second to B.
  - {python: 3.9, gcc: 7.5, cuda: 11.2, torch: 1.10.2, torchvision: 0.11.3, torch_source: conda-forge}
  - {python: 3.9, gcc: 9.4, cuda: 11.8, torch: 2.0.1+cu117, torchvision: 0.15.2}
  - {python: 3.8, gcc: 9, cuda: 11.2, torch: 1.13.1+cu117}
  - {python: 3.10, gcc: 11, cuda: 11.8, torch: 2.5.1, torch_source: conda-forge}
  - {python: 3.10, gcc: 12, cuda: 12.4, torch: 2.5.1}
  - {python: 3.11, gcc: 11, cuda: 12.4, torch: 2.6.0}
  - {python: 3.12, gcc: [13, 14], cuda: 12.8, torch: 2.8.0}
  - {python: 3.12, gcc: 13, cuda: 13.0, torch: 2.11.0}
  - {python: 3.13, gcc: 14, cuda: 13.0, torch: 2.14.1}
  - {python: 3.14, gcc: 14, cuda: 13.2, torch: 2.16.0}
  # conda-forge has a binary of flash-attn for this Python and torch. That binary needs driver 580 or newer.
  - {python: 3.11, gcc: 13, cuda: 12.8, torch: 2.10.0}

expected_failures:
  - {check: minkowski, gcc: 14, torch: 2.8, cause: pybind11-ambiguous}
