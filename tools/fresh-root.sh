#!/usr/bin/env bash
# Runs the README's two commands on a fresh clone in a minimal Debian, to show that they install all
# they need. Usage, as root: tools/fresh-root.sh [SUITE]. It uses this machine's package settings.
source "$(dirname "$0")/setup/common.sh"

install_packages root
suite=${1:-stable}
root=$PWD/build/root-$suite
rm -rf --one-file-system "$root"
# shellcheck disable=SC2016 # The variable is apt's own.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
debootstrap --variant=minbase --include=ca-certificates "$suite" "$root" "$mirror" >/dev/null
git clone --quiet . "$root/pairstream"

# The mounts live in a namespace of their own, and end with it.
unshare --mount --pid --fork bash -c "
  mount -t proc proc '$root/proc' && mount --rbind /dev '$root/dev' &&
  PATH=/usr/sbin:/usr/bin chroot '$root' bash -c 'cd pairstream && tools/demo.sh && tools/test.sh'"
