#!/bin/sh
# Lays Debian's CUDA toolkit out in /usr/local/cuda, as NVIDIA does.
# The packages are unpacked, not installed: their dependencies include a driver library and a GCC.
set -eu
cuda=/usr/local/cuda
unpacked=/tmp/toolkit

sh /setup/install.sh apt-files non-free /tmp/debs.txt \
    nvidia-cuda-toolkit nvidia-cuda-dev libnvidia-ml-dev libcub-dev libthrust-dev \
    '?and(?source-package(^nvidia-cuda-toolkit$),?name("^lib(cudart|cublas|cufft|cupti|curand|cusolver[0-9]|cusparse|nvrtc|nvtoolsext|nvvm)"),?not(?name(doc)))' \
    '?name("^libcu[+][+]-dev$")'
mkdir -p $unpacked $cuda/nvvm/bin
# The static maths libraries are 3 GB that extensions do not link.
xargs -a /tmp/debs.txt -n 1 -P "$(nproc)" sh -ec 'dpkg-deb --fsys-tarfile "$1" | tar -x -C "$0" \
    --exclude="libcu[bfprs]*_static*.a" --exclude="libnp*" --exclude="libnv*_static.a" \
    --exclude="liblapack_static.a" --exclude="libmetis_static.a"' $unpacked

private=$unpacked/usr/lib/nvidia-cuda-toolkit
mv $unpacked/usr/bin $unpacked/usr/include $cuda/
mv $unpacked/usr/lib/x86_64-linux-gnu $cuda/lib64
mv $private/bin/nvcc $private/bin/crt $cuda/bin/
mv $private/bin/cicc $cuda/nvvm/bin/
mv $private/libdevice $cuda/nvvm/
if [ -d $private/compute-sanitizer ]; then mv $private/compute-sanitizer/* $cuda/bin/; fi
find $cuda -xtype l -delete
cat >$cuda/bin/nvcc.profile <<'PROFILE'
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
PROFILE
rm -rf $unpacked /tmp/debs.txt
$cuda/bin/nvcc --version | grep -F "release $1,"
