# shellcheck shell=bash
# What every script in hack/ starts from: strict mode, the checkout, the cache and the pinned tools on PATH.
set -euo pipefail

hack=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
repo=$(dirname "$hack")
REMIT_CACHE=$(realpath -m "${REMIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/remit}")
export repo REMIT_CACHE CGO_ENABLED=0 PATH=$REMIT_CACHE/bin:$PATH:/usr/sbin:/sbin

say() { echo "==> $*" >&2; }

die() {
  echo "error: $*" >&2
  exit 1
}

# as_root CMD... runs CMD as root. sudo resets PATH, on which the pinned tools are.
as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "${1##*/} needs root, and sudo is not installed: run this as root"
    sudo --preserve-env env "PATH=$PATH" "$@"
  fi
}

# packages_of TOOL prints the last column of its line in tools/list.
packages_of() { awk -v tool="$1" '$1 == tool { $1 = $2 = $3 = $4 = ""; print }' "$hack/tools/list" | xargs; }

# conda_create DIR ARG... makes DIR a fresh environment of conda-forge packages.
conda_create() {
  command -v micromamba >/dev/null || die "micromamba is not on PATH, and the pinned tools come from conda-forge by it.
Install it with your package manager, or as https://mamba.readthedocs.io describes, and run this again."
  rm -rf "$1"
  micromamba create --quiet --yes --root-prefix "$REMIT_CACHE/mamba" \
    --override-channels --channel conda-forge --prefix "$@" >&2
}
