#!/usr/bin/env bash
# usage: pack.sh BINARY FOLDER
# Writes FOLDER/adit-VERSION.tar.gz. HiveOS takes all before the last hyphen for the miner's name.
set -euo pipefail

readonly binary=$1 folder=$2
here=$(dirname "$0")
read -r _ version _ < <("$binary" --version)
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

install -d -m 755 "$stage/adit"
install -m 755 "$binary" "$stage/adit/adit"
install -m 755 "$here"/h-*.sh "$stage/adit"
install -m 644 "$here"/{h-manifest.conf,stats.jq,../../LICENSE} "$stage/adit"
licences=$(dirname "$binary")/licences # of the libraries in a portable build
[[ ! -d $licences ]] || cp -r "$licences" "$stage/adit"
sed -i "s/@VERSION@/$version/" "$stage/adit/h-manifest.conf"
tar -C "$stage" --owner=0 --group=0 --numeric-owner -czf "$folder/adit-$version.tar.gz" adit

glibc=$(objdump -T "$binary" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
echo "$folder/adit-$version.tar.gz needs glibc ${glibc#GLIBC_} or later on the rig."
