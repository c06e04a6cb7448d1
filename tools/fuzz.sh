#!/usr/bin/env bash
# Fuzzes the checkpoint loader and the input readers under ASan and UBSan.
# Usage: tools/fuzz.sh [SECONDS EACH]. A finding is left in build/fuzz.
source "$(dirname "$0")/setup/common.sh"

install_packages build test clang
configure fuzz -DPAIRSTREAM_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
build fuzz checkpoint_fuzzer reader_fuzzer

seconds=${1:-600}
fuzz() {
  mkdir -p "build/fuzz/corpus/$1"
  "build/fuzz/bin/$1" "build/fuzz/corpus/$1" "$2" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix=build/fuzz/ -verbosity=0 -print_final_stats=1
}
fuzz checkpoint_fuzzer tests/contracts/checkpoints
fuzz reader_fuzzer tests/fuzz/seeds
