#!/usr/bin/env bash
# Installs the tools of tools/list that are missing or out of date, and links them into $REMIT_CACHE/bin.
#
#   tools.sh NAME|GROUP...
source "$(dirname "$0")/env.sh"

# Each install_FROM takes NAME, PREFIX and PACKAGES, and leaves the programs in PREFIX/bin.
install_conda() { conda_create "${@:2}"; }

install_go() { go build -C "$hack/tools/$1" -buildvcs=false -ldflags '-s -w' -o "$2/bin/$1" "$3"; }

install_npm() {
  local lock=$hack/tools/$1 prefix=$2
  local flags=(--ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel error)
  ensure node
  mkdir -p "$lock" "$prefix"
  npm install "${flags[@]}" --prefix "$lock" --package-lock-only --omit-lockfile-registry-resolved --save-exact "${@:3}" >/dev/null
  cp "$lock"/package{,-lock}.json "$prefix"
  (cd "$prefix" && npm ci "${flags[@]}" >/dev/null)
  # Claude Code's command is a placeholder until its own script links this platform's build, which the lock covers.
  [[ $1 != claude-code ]] || node "$prefix/node_modules/@anthropic-ai/claude-code/install.cjs"
  ln -s node_modules/.bin "$prefix/bin"
}

# pin NAME prints all that decides what the tool is, so that a change to any of it reinstalls the tool.
pin() {
  grep "^$1 " "$hack/tools/list" | xargs
  if [[ -d $hack/tools/$1 ]]; then cat "$hack/tools/$1"/* | sha256sum; fi
}

# ensure NAME|GROUP installs what is not current, but only notes Debian's packages, for one run of apt-get.
ensure() {
  local rows row name from programs packages program prefix
  mapfile -t rows < <(awk -v want="$1" '!/^#/ && ($1 == want || $2 == want)' "$hack/tools/list")
  ((${#rows[@]})) || die "hack/tools/list has no tool or group named \"$1\""
  for row in "${rows[@]}"; do
    read -r name _ from programs packages <<<"$row"
    [[ $programs != - ]] || programs=
    read -ra programs <<<"${programs//,/ }"
    read -ra packages <<<"$packages"
    prefix=$REMIT_CACHE/tools/$name
    if [[ $from == debian ]]; then
      type -P "${programs[@]}" >/dev/null || debian+=("${packages[@]}")
    elif [[ ! -f $prefix/.pin || $(<"$prefix/.pin") != "$(pin "$name")" ]]; then
      say "Installing ${packages[*]} ($from) into $prefix"
      rm -rf "$prefix"
      "install_$from" "$name" "$prefix" "${packages[@]}"
      for program in "${programs[@]}"; do
        [[ -x $prefix/bin/$program ]] || die "hack/tools/list: $name has no program named $program"
        ln -sf "$prefix/bin/$program" "$REMIT_CACHE/bin"
      done
      hash -r
      pin "$name" >"$prefix/.pin"
    fi
  done
}

(($#)) || die "usage: $0 NAME|GROUP... (see hack/tools/list)"
[[ $(uname) == Linux ]] || die "the pinned tools are for Linux; elsewhere, use a Linux virtual machine"
mkdir -p "$REMIT_CACHE/bin"
exec 9>"$REMIT_CACHE/tools.lock"
flock 9

debian=()
for wanted; do ensure "$wanted"; done
if ((${#debian[@]})); then
  command -v apt-get >/dev/null || die "there is no apt-get: install this system's equivalents of ${debian[*]}"
  say "Installing ${debian[*]} (debian) on this machine with apt-get"
  as_root apt-get -qq update >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends --no-remove "${debian[@]}" >/dev/null
fi
