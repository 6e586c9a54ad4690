# Lets one private copy of unshare, and what it starts, create user namespaces.
abi <abi/4.0>,
include <tunables/global>

profile corral /usr/local/libexec/corral/unshare flags=(unconfined) {
  userns,
}
