#!/usr/bin/env bash
# Checks the format and lints of all code, and the types of the Python source.
source "$(dirname "$0")/setup/common.sh"

install_packages build test python bench lint
use_python test python bench lint
git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format-19 --dry-run --Werror
shellcheck -x -P SCRIPTDIR .ci/run tools/*.sh packaging/*.sh tests/package/*.sh
ruff format --check --quiet .
ruff check --quiet .
mypy

configure lint -DPAIRSTREAM_BUILD_TESTS=ON -DPAIRSTREAM_BUILD_BENCH=ON -DPAIRSTREAM_BUILD_PYTHON=ON \
  -DPython_EXECUTABLE="$PWD/build/venv/bin/python" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
sed -Ei 's/ (-fno-gnu-unique|(-mmemset-strategy|--param)=\S+)//g' build/lint/compile_commands.json # GCC's alone.
run-clang-tidy-19 -p build/lint -quiet -config-file .clang-tidy -extra-arg=-Wno-unknown-warning-option \
  -extra-arg=-Wno-deprecated-declarations -extra-arg=-DHWY_COMPILE_ONLY_STATIC '^(?!.*nanobind)'
