# Stands in for a shell script. It neither execs nor exits, so a suite that sources it goes on, and fails.
/bin/sh '/corral/act.sh' "${BASH:-${ZSH_NAME:-sh}}" "$@"
