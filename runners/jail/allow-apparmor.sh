#!/bin/sh
# usage: sudo sh allow-apparmor.sh
# Lets Corral build its jail where AppArmor restricts user namespaces, as on Ubuntu 24.04. The
# profile covers one copy of unshare, which only the calling user's group may run.
# To undo: apparmor_parser -R /etc/apparmor.d/corral; rm -r /etc/apparmor.d/corral /usr/local/libexec/corral
set -eu
install -D -o root -g "${SUDO_GID:-0}" -m 0750 "$(command -v unshare)" /usr/local/libexec/corral/unshare
install -m 0644 "$(dirname "$0")/apparmor.profile" /etc/apparmor.d/corral
apparmor_parser --replace /etc/apparmor.d/corral
echo 'Corral can now build its jail. Check it with: corral doctor'
