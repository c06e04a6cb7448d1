#!/usr/bin/env bash
# Builds the command, then ranks and watches a generated machine whose first sensor shifts.
source "$(dirname "$0")/setup/common.sh"

install_packages build
configure release
build release pairstream_cli

PATH=$PWD/build/release/bin:$PATH
mkdir -p build/demo
cd build/demo
rm -f machine.state events.jsonl

show() {
  printf '\n$ %s\n' "$1"
  eval "$1"
}

show 'pairstream simulate sensors --rows 200000 --change shift --at 150000 --size 3 > machine.csv'
show 'head -n 3 machine.csv'
show 'pairstream run machine.csv --target y --state machine.state --events events.jsonl --report report.html > scores.csv'
show 'tail -n 3 scores.csv'
show "grep onset events.jsonl"
printf '\nThe command is build/release/bin/pairstream. Open build/demo/report.html for the charts.\n'
