#!/usr/bin/env bash
# Builds everything and runs every test: C++, C, the command line, Python and the installed package.
source "$(dirname "$0")/setup/common.sh"

install_packages build test python
use_python test python
configure release -DPAIRSTREAM_BUILD_TESTS=ON -DPAIRSTREAM_BUILD_PYTHON=ON \
  -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
build release

[[ -d ${PAIRSTREAM_DATA:-../shared/data} ]] ||
  echo "Tests on real streams will be skipped: PAIRSTREAM_DATA names no folder." >&2
ctest --test-dir build/release --output-on-failure --parallel "$(getconf _NPROCESSORS_ONLN)"
PAIRSTREAM_BIN=$PWD/build/release/bin PYTHONPATH=$PWD/build/release/python \
  pytest -q -rs -n auto --dist loadfile tests
