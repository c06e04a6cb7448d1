# shellcheck shell=bash
# What the scripts in tools/ and .ci/ share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Installs whatever is missing from the lists tools/setup/NAME.packages. A name that starts with
# "debian:" is left out on Ubuntu and the like.
install_packages() {
  local list package wanted=() absent=()
  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(grep -v '^#' "tools/setup/$list.packages")
  done
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's form of: ${wanted[*]#debian:}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    if [[ $package == debian:* ]] && ! grep -qx ID=debian /etc/os-release; then
      echo "Not installing ${package#debian:}, which is Debian's. Tests that lack it are skipped." >&2
      continue
    fi
    package=${package#debian:}
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      absent+=("$package")
  done
  ((${#absent[@]})) || return 0
  echo "Installing: ${absent[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "${absent[@]}" >/dev/null
}

# Installs the lists tools/setup/NAME.requirements into build/venv, and puts that first on PATH.
use_python() {
  local list
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  PATH=$PWD/build/venv/bin:$PATH
  for list in "$@"; do
    cmp -s "tools/setup/$list.requirements" "build/venv/$list.requirements" && continue
    echo "Installing into build/venv: $(grep -v '^#' "tools/setup/$list.requirements" | xargs)" >&2
    pip install --quiet --disable-pip-version-check -r "tools/setup/$list.requirements"
    cp "tools/setup/$list.requirements" build/venv/
  done
}

# configure NAME [CMAKE OPTION...] prepares build/NAME.
configure() {
  cmake -S . -B "build/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

# build NAME [TARGET...]
build() {
  local name=$1
  shift
  cmake --build "build/$name" --parallel "$(getconf _NPROCESSORS_ONLN)" ${1:+--target} "$@" >&2
}
