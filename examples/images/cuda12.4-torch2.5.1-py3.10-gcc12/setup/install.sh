#!/bin/sh
# Every download goes through here: install.sh apt|conda|pip|... ARGUMENTS
# It applies the user's network settings and keeps finished downloads in /downloads.
set -eu

if [ -s /run/secrets/network ]; then . /run/secrets/network; fi
if [ -s /run/secrets/ca ]; then
    export SSL_CERT_FILE=/run/secrets/ca PIP_CERT=/run/secrets/ca MAMBA_SSL_VERIFY=/run/secrets/ca
    export GIT_SSL_CAINFO=/run/secrets/ca REQUESTS_CA_BUNDLE=/run/secrets/ca
fi
export DEBIAN_FRONTEND=noninteractive UV_CACHE_DIR=/downloads/uv UV_LINK_MODE=copy UV_HTTP_TIMEOUT=300
export PIP_CACHE_DIR=/downloads/pip

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
export TMPDIR="$scratch/tmp"
mkdir -m 1777 "$TMPDIR"

# Works on a copy of the sources, so that the image keeps its own.
apt_update() {
    mkdir -p "$scratch/sources" "$scratch/lists/partial" /downloads/apt/partial
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
        # NVIDIA's repository has nothing that is needed here, and a stale key there stops apt.
        if [ -f "$file" ] && ! grep -q 'download\.nvidia\.' "$file"; then cp "$file" "$scratch/sources/"; fi
    done
    if [ -n "${APT_MIRROR:-}" ]; then
        sed -Ei "s#https?://[^/ ]+/(debian|ubuntu)#$APT_MIRROR/\1#" "$scratch"/sources/*
    fi
    if [ -n "${1:-}" ]; then sed -Ei "s/ main\$/ main $1/" "$scratch"/sources/*; fi
    {
        echo 'Dir::Etc::SourceList "/dev/null";'
        echo "Dir::Etc::SourceParts \"$scratch/sources\";"
        echo "Dir::State::Lists \"$scratch/lists\";"
        echo 'Dir::Cache::Archives "/downloads/apt";'
        echo 'Dir::Cache::pkgcache "";'
        echo 'Dir::Cache::srcpkgcache "";'
        echo 'Acquire::Retries "3";'
        # The stock images empty apt's cache after every run.
        echo '#clear DPkg::Post-Invoke;'
        echo '#clear APT::Update::Post-Invoke;'
        if [ -s /run/secrets/ca ]; then echo 'Acquire::https::CaInfo "/run/secrets/ca";'; fi
    } >"$scratch/apt.conf"
    # Without this, an unreachable archive is a warning and then looks like a missing package.
    apt-get -c "$scratch/apt.conf" -o APT::Update::Error-Mode=any -q update
}

conda_install() {
    prefix=$1
    shift
    verb=create
    if [ -d "$prefix/conda-meta" ]; then verb=install; fi
    HOME=$scratch CONDA_PKGS_DIRS=/downloads/conda micromamba "$verb" --yes --no-rc --always-copy \
        --root-prefix "$scratch/mamba" --prefix "$prefix" \
        --override-channels --channel "${CONDA_MIRROR:-conda-forge}" "$@"
    # conda notes where each package came from, which would put a mirror's address in the image.
    sed -Ei -e 's#"url": "[^"]*/([^/"]+/[^/"]+)"#"url": "conda-forge/\1"#' \
        -e 's#"channel": "[^"]*"#"channel": "conda-forge"#' \
        -e 's#"(extracted_package_dir|package_tarball_full_path|source)": "/downloads[^"]*"#"\1": ""#' \
        "$prefix"/conda-meta/*.json
    : >"$prefix/conda-meta/history"
    # Keep the archives, but not the unpacked copies, which are several times their size.
    find /downloads/conda -type d -exec test -f {}/info/index.json \; -prune -exec rm -rf {} +
}

pip_install() {
    uv pip install --python /opt/conda/bin/python "$@"
}

action=$1
shift
case $action in
apt)
    apt_update
    apt-get -c "$scratch/apt.conf" -q install --yes --no-install-recommends "$@"
    ;;
apt-files) # COMPONENT LIST PATTERN...: download without dependencies, and write the paths to LIST
    apt_update "$1"
    list=$2
    shift 2
    cd /downloads/apt
    apt-get -c "$scratch/apt.conf" -q download "$@"
    mkdir "$scratch/empty"
    cd "$scratch/empty"
    apt-get -c "$scratch/apt.conf" download --print-uris "$@" | awk '{print "/downloads/apt/" $2}' >"$list"
    ;;
conda)
    conda_install "$@"
    ;;
conda-cuda) # The solver offers CUDA builds only if it believes that there is a driver.
    export CONDA_OVERRIDE_CUDA="$1"
    shift
    conda_install "$@"
    ;;
pip)
    pip_install "$@"
    ;;
torch) # VARIANT REQUIREMENT...: PyTorch's index also holds old copies of other packages, so compare both.
    variant=$1
    shift
    pip_install --index "${TORCH_MIRROR:-https://download.pytorch.org/whl}/$variant" \
        --index-strategy unsafe-best-match "$@"
    ;;
pip-beside-torch) # LIMITS REQUIREMENT...: add packages, but never at the cost of replacing torch.
    uv pip list --python /opt/conda/bin/python --format freeze | sed -En '/^torch(vision)?==/p' >"$scratch/keep.txt"
    echo "$1" | tr ' ' '\n' >>"$scratch/keep.txt"
    shift
    pip_install --constraint "$scratch/keep.txt" --no-build-isolation "$@"
    ;;
run) # COMMAND...: anything else that needs the network
    "$@"
    ;;
*)
    echo "install.sh: unknown action $action" >&2
    exit 2
    ;;
esac
