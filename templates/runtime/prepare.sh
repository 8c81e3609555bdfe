#!/bin/sh
# prepare.sh FOLDER isolated|beside-torch REQUIREMENT...: makes a check's own Python environment.
set -eu
folder=$1
sharing=
if [ "$2" = beside-torch ]; then
    sharing=--system-site-packages
    export UV_OVERRIDE="${0%/*}/beside-torch.txt"
fi
shift 2

rm -rf "$folder"
python -m venv --without-pip $sharing "$folder"
# It is mounted elsewhere later, so its scripts must not name this path.
echo "relocatable = true" >>"$folder/pyvenv.cfg"
if [ $# -gt 0 ]; then
    uv pip install --link-mode hardlink --python "$folder/bin/python" "$@"
fi
# Written last: an environment counts only once it has this list.
uv pip list --format json --python "$folder/bin/python" >"$folder/packages.tmp"
mv "$folder/packages.tmp" "$folder/packages.json"
