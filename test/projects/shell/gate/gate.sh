#!/bin/sh
case $1 in
  '') echo "usage: ${0##*/} NAME (E_USAGE)" >&2; exit 2 ;;
  root) echo "refused: E_RESERVED" >&2; exit 2 ;;
  nobody) echo "refused: E_NOBODY" >&2; exit 3 ;;
  *) echo "welcome, $1" ;;
esac
