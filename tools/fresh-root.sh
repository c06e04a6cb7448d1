#!/usr/bin/env bash
# Runs the README's two commands on a fresh clone in a minimal Debian, to show that they install all
# they need. Usage, as root: tools/fresh-root.sh [SUITE]. The root gets this machine's
# mirror, pip settings and certificates, and nothing else.
source "$(dirname "$0")/setup/common.sh"

install_packages root
suite=${1:-stable}
root=$PWD/build/root-$suite
rm -rf --one-file-system "$root"
# shellcheck disable=SC2016 # The variable is apt's own.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
debootstrap --variant=minbase --include=ca-certificates "$suite" "$root" "$mirror" >/dev/null
for setting in /etc/pip.conf /usr/local/share/ca-certificates /etc/ssl/certs/ca-certificates.crt; do
  [[ ! -e $setting ]] || cp -a --parents "$setting" "$root"
done
git clone --quiet . "$root/pairstream"

# The mounts live in a namespace of their own, and end with it.
unshare --mount --pid --fork bash -c "
  mount -t proc proc '$root/proc' && mount --rbind /dev '$root/dev' &&
  env -i HOME=/root PATH=/usr/sbin:/usr/bin chroot '$root' bash -c 'cd pairstream && tools/demo.sh && tools/test.sh'"
