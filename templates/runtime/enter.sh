#!/bin/sh
# enter.sh COMMAND...: runs a command in an environment that matrixbuild did not build, and leaves that as it is.
set -eu

python=$(command -v "${MATRIXBUILD_PYTHON:-python}" || command -v "${MATRIXBUILD_PYTHON:-python3}") || {
    echo "error: there is no ${MATRIXBUILD_PYTHON:-python} here. Name one with --python."
    exit 127
}
export MATRIXBUILD_PYTHON="$python"
scratch=$(mktemp -d)
export MATRIXBUILD_SCRATCH="$scratch"
printf '#!/bin/sh\nexec "$MATRIXBUILD_PYTHON" "$@"\n' >"$scratch/python"
# MinkowskiEngine's setup.py, for one, begins by uninstalling the user's copy.
printf '#!/bin/sh\necho "skipped: pip $*"\n' | tee "$scratch/pip" >"$scratch/pip3"
chmod 755 "$scratch"/*
case :$PATH: in
*:"${python%/*}":*) ;;
*) PATH=${python%/*}:$PATH ;;
esac

# The toolkit that torch would choose is the one to measure and to use.
nvcc=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
export CUDA_HOME="${CUDA_HOME:-${CUDA_PATH:-${nvcc%/*/*}}}"
if [ "$(command -v nvcc)" != "$CUDA_HOME/bin/nvcc" ]; then PATH=$CUDA_HOME/bin:$PATH; fi

packages=${MATRIXBUILD_PACKAGES:-}
export PATH="$scratch:$PATH${packages:+:${packages%%:*}/bin}"
export PYTHONPATH="${0%/*}${packages:+:$packages}${PYTHONPATH:+:$PYTHONPATH}"
export TRITON_CACHE_DIR="$scratch/triton" USER="${USER:-user}"
if [ ! -w "${HOME:-/nowhere}" ]; then export HOME="$scratch"; fi
exec "$@"
