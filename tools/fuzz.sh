#!/usr/bin/env bash
# Fuzzes the checkpoint loader and the input readers under ASan and UBSan.
# Usage: tools/fuzz.sh [SECONDS EACH [FUZZER...]]. A finding is left in build/fuzz.
source "$(dirname "$0")/setup/common.sh"

seconds=${1:-600}
fuzzers=("${@:2}")
((${#fuzzers[@]})) || fuzzers=(checkpoint_fuzzer reader_fuzzer)

install_packages build test clang
# Tracing each comparison would make the loops over arrays several times as slow.
configure fuzz -DPAIRSTREAM_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined,fuzzer-no-link \
    -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls"
build fuzz "${fuzzers[@]}"

for fuzzer in "${fuzzers[@]}"; do
  case $fuzzer in
    checkpoint_fuzzer) inputs=(-max_len=32 -len_control=0 -use_cmp=0) ;;
    reader_fuzzer) inputs=(tests/fuzz/seeds) ;;
  esac
  mkdir -p "build/fuzz/corpus/$fuzzer"
  "build/fuzz/bin/$fuzzer" "build/fuzz/corpus/$fuzzer" "${inputs[@]}" -max_total_time="$seconds" \
    -timeout=20 -entropic_scale_per_exec_time=1 -artifact_prefix=build/fuzz/ -print_final_stats=1
done
