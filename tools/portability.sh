#!/usr/bin/env bash
# Runs the C++ tests built by clang, and built for AArch64 under qemu. Checkpoints written on this
# machine are then opened on AArch64, and the other way round.
source "$(dirname "$0")/setup/common.sh"

install_packages build test clang aarch64
jobs=$(getconf _NPROCESSORS_ONLN)
options=(-DPAIRSTREAM_BUILD_TESTS=ON -DPAIRSTREAM_BUILD_CLI=OFF)

configure clang "${options[@]}" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19
build clang
ctest --test-dir build/clang --output-on-failure --parallel "$jobs"

# The Arm libraries are unpacked under build/, so that the system gains no second architecture.
root=$PWD/build/aarch64-root
if [[ ! -d $root/usr ]]; then
  mkdir -p "$root/lists/partial"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$root"
    -o Dir::State::lists="$root/lists" -o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  (cd "$root" && "${apt[@]}" download libboost1.74-dev libfmt9 libfmt-dev libhwy1 libhwy-dev \
    librapidcheck-dev zlib1g zlib1g-dev doctest-dev libeigen3-dev nlohmann-json3-dev)
  for package in "$root"/*.deb; do dpkg-deb --extract "$package" "$root"; done
fi
configure aarch64 "${options[@]}" --toolchain cmake/aarch64.cmake -DCMAKE_PREFIX_PATH="$root/usr" \
  -DZLIB_LIBRARY="$root/usr/lib/aarch64-linux-gnu/libz.a"
build aarch64 unit_tests
ctest --test-dir build/aarch64 --label-regex unit --output-on-failure --parallel "$jobs" --timeout 7200

native=(build/clang/bin/test_contracts)
arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu build/aarch64/bin/test_contracts)
export PAIRSTREAM_CHECKPOINTS=$PWD/build/travelling
"${native[@]}" --no-skip --test-case='write a checkpoint*'
"${arm[@]}" --test-case='a kept checkpoint*'
"${arm[@]}" --no-skip --test-case='write a checkpoint*'
"${native[@]}" --test-case='a kept checkpoint*'
