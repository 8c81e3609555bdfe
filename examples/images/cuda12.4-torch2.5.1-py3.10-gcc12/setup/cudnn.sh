#!/bin/sh
# cudnn.sh CUDA CUDNN: adds conda-forge's cuDNN to /usr/local/cuda and shows the loader that folder.
set -eu
prefix=/opt/cudnn

case $2 in
8*) packages="cudnn=$2" ;;
*) packages="libcudnn=$2 libcudnn-dev=$2" ;;
esac
# The toolkit is there already, so take cuDNN's own files and none of its dependencies.
# shellcheck disable=SC2086
sh /setup/install.sh conda-cuda "$1" $prefix --no-deps "cuda-version=$1" $packages
mv $prefix/include/cudnn*.h /usr/local/cuda/include/
mv $prefix/lib/libcudnn*.so* /usr/local/cuda/lib64/
rm -rf $prefix
echo /usr/local/cuda/lib64 >/etc/ld.so.conf.d/cuda.conf
ldconfig
