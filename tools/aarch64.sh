#!/usr/bin/env bash
# Runs the C++ tests built for AArch64, under qemu. Checkpoints written on this
# machine are then opened on AArch64, and the other way round.
source "$(dirname "$0")/setup/common.sh"

install_packages build test aarch64

# Debian 12's Arm libraries are unpacked under build/, so that the system gains no second architecture.
root=$PWD/build/aarch64-root
if [[ ! -d $root/usr ]]; then
  mkdir -p "$root/lists/partial"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$root"
    -o Dir::State::lists="$root/lists" -o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  (cd "$root" && "${apt[@]}" download libcbor0.8 libcbor-dev libfmt9 libfmt-dev libhwy1 libhwy-dev \
    librapidcheck-dev zlib1g zlib1g-dev doctest-dev libeigen3-dev nlohmann-json3-dev)
  for package in "$root"/*.deb; do dpkg-deb --extract "$package" "$root"; done
fi
configure aarch64 -DPAIRSTREAM_BUILD_TESTS=ON -DPAIRSTREAM_BUILD_CLI=OFF \
  --toolchain cmake/aarch64.cmake -DCMAKE_PREFIX_PATH="$root/usr" \
  -DBoost_DIR="$(echo /usr/lib/*/cmake/Boost-*)" -Dboost_headers_DIR="$(echo /usr/lib/*/cmake/boost_headers-*)" \
  -DZLIB_LIBRARY="$root/usr/lib/aarch64-linux-gnu/libz.a"
build aarch64 unit_tests
ctest --test-dir build/aarch64 --label-regex unit --output-on-failure --timeout 7200 \
  --parallel "$(getconf _NPROCESSORS_ONLN)"

configure release -DPAIRSTREAM_BUILD_TESTS=ON
build release test_contracts
native=(build/release/bin/test_contracts)
arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu build/aarch64/bin/test_contracts)
export PAIRSTREAM_CHECKPOINTS=$PWD/build/travelling
"${native[@]}" --no-skip --test-case='write a checkpoint*'
"${arm[@]}" --test-case='a kept checkpoint*'
"${arm[@]}" --no-skip --test-case='write a checkpoint*'
"${native[@]}" --test-case='a kept checkpoint*'
