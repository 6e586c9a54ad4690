#!/bin/sh
# Waits for Corral to close this script's input, by finishing or by dying, then ends the process
# groups listed in the scratch folder and removes the folder.
trap '' HUP INT TERM
scratch=$1
read -r _
for group in "$scratch"/groups/*; do
  [ -e "$group" ] && kill -s KILL -- "-${group##*/}"
done
for _ in 1 2 3 4 5; do
  rm -rf "$scratch" && exit
  chmod -R u+rwX "$scratch"
  rm -rf "$scratch" && exit
  sleep 1
done
