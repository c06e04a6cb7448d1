#!/usr/bin/env bash
# Prints the measured figures at full size. Usage: tools/bench.sh [PART...]; --list names the parts.
# The real streams are read from the folder that PAIRSTREAM_DATA names.
source "$(dirname "$0")/setup/common.sh"

mapfile -t all < <(basename -a tools/bench/*.cpp tools/bench/*.py | sed 's/\..*//' | sort -u)
if [[ ${1:-} == --list ]]; then
  printf '%s\n' "${all[@]}"
  exit
fi
(($#)) || set -- "${all[@]}"
for part in "$@"; do
  [[ " ${all[*]} " == *" $part "* ]] || { echo "No part '$part'. There are: ${all[*]}" >&2; exit 2; }
done

install_packages build bench python
use_python bench python
configure release -DPAIRSTREAM_BUILD_BENCH=ON -DPAIRSTREAM_BUILD_PYTHON=ON \
  -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
build release

export PAIRSTREAM_BIN=$PWD/build/release/bin PYTHONPATH=$PWD/build/release/python
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 # Every figure is for one thread.
for part in "$@"; do
  printf '\n## %s\n\n' "$part"
  if [[ -f tools/bench/$part.py ]]; then
    python "tools/bench/$part.py"
  else
    "$PAIRSTREAM_BIN/bench_$part"
  fi
done
