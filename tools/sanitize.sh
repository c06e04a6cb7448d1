#!/usr/bin/env bash
# Runs the C++ tests under AddressSanitizer and UBSan, then the threading tests under ThreadSanitizer.
source "$(dirname "$0")/setup/common.sh"

install_packages build test clang

# With clang, which instruments the vector code faster than GCC and is thereby tested too.
configure_with() {
  configure "$1" -DPAIRSTREAM_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS $2" -DCMAKE_C_FLAGS="$2"
}

configure_with asan "-fsanitize=address,undefined -fno-sanitize-recover=all"
build asan unit_tests
ctest --test-dir build/asan --label-regex unit --output-on-failure \
  --parallel "$(getconf _NPROCESSORS_ONLN)"

configure_with tsan -fsanitize=thread
build tsan test_pipeline pairstream_cli
build/tsan/bin/test_pipeline --test-case='threads:*'

# The command's three threads at once: reading and writing, learning, and saving.
command=build/tsan/bin/pairstream
rm -f build/tsan/fleet.state
$command simulate fleet --rows 30000 |
  $command run --key key --status status --state build/tsan/fleet.state --checkpoint-every 0 \
    --report build/tsan/fleet.html >/dev/null
