#!/bin/sh
# Lays conda-forge's CUDA toolkit (12 and later) out in /usr/local/cuda, as NVIDIA does.
set -eu
prefix=/opt/cuda
target=$prefix/targets/x86_64-linux
cuda=/usr/local/cuda

# Not cuda-nvcc or cuda-toolkit, which bring a GCC.
sh /setup/install.sh conda-cuda "$1" $prefix "cuda-version=$1" \
    cuda-nvcc-impl cuda-cuobjdump cuda-cudart-dev cuda-driver-dev cuda-nvrtc-dev cuda-nvtx-dev cuda-profiler-api \
    libcublas-dev libcufft-dev libcurand-dev libcusolver-dev libcusparse-dev
# Apart, because not every minor release has one, and it can watch the programs of its whole major.
sh /setup/install.sh conda /opt/sanitizer --no-deps "cuda-sanitizer-api=${1%.*}"
mkdir -p $cuda/bin
ln -s $target/include $cuda/include
ln -s $target/lib $cuda/lib64
ln -s $prefix/nvvm $cuda/nvvm
for tool in bin2c crt cudafe++ cuobjdump fatbinary nvdisasm nvlink ptxas; do
    if [ -e "$prefix/bin/$tool" ]; then ln -s "$prefix/bin/$tool" $cuda/bin/; fi
done
# These find their parts from the path they were called by, so they cannot be links.
for tool in $prefix/bin/nvcc /opt/sanitizer/compute-sanitizer/compute-sanitizer; do
    printf '#!/bin/sh\nexec %s "$@"\n' "$tool" >"$cuda/bin/${tool##*/}"
    chmod 755 "$cuda/bin/${tool##*/}"
done
$cuda/bin/compute-sanitizer --version
$cuda/bin/nvcc --version | grep -F "release $1,"
