description: MindSpore's GPU plugin loads against the image's CUDA and cuDNN, and on a GPU adds two tensors.
order: 20
timeout_minutes: 15
source: github.com/mindspore-ai/docs, the GPU install guides; the file lists of the mindspore wheels
# Its libraries and its NumPy clash with torch's.
isolated: true
prebuilt: true

releases:
  - package: mindspore
    version: 2.7.2
    # On 11.2 to 11.5 it insists on its 11.1 plugin, which needs an NVRTC that only 11.1 has.
    when: {cuda: ">=11.1,!=11.2,!=11.3,!=11.4,!=11.5,<12", python: ">=3.9,<3.13"}
    packages: ["numpy<2", setuptools]
  - package: mindspore
    version: 2.0.0
    when: {cuda: ">=11.1,<12", python: ">=3.7,<3.10"}
    packages: &of-their-time ["numpy<1.24", "pillow<10", "protobuf<3.21", "setuptools<70", six]
  # The first fitting release is taken, so these two are used only when pinned.
  - package: mindspore-gpu
    version: 1.10.0
    when: {cuda: "==11.1", python: ">=3.7,<3.10"}
    packages: *of-their-time
  - package: mindspore-gpu
    version: 1.5.0
    when: {cuda: "==11.1", python: ">=3.7,!=3.8,<3.10"}
    packages: *of-their-time

unsupported: MindSpore's wheels have GPU plugins only for CUDA 11, on Python 3.7 to 3.12 (to 3.9 on 11.2 to 11.5).
