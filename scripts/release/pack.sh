#!/usr/bin/env bash
# usage: pack.sh LINUX_BUILD WINDOWS_BUILD FOLDER
# Writes the packages of a release and their checksums into FOLDER, in place of any earlier ones.
set -euo pipefail
umask 022

linux=$(realpath "$1") windows=$(realpath "$2") folder=$(realpath -m "$3")
readonly linux windows folder
cd "$(dirname "$0")/../.."
read -r _ version _ < <("$linux/adit" --version)
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

# usage: gather NAME BUILD FILE...
# Fills a folder of the stage with those files, and with what every system gets.
gather() {
    mkdir "$stage/$1"
    cp -r README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs include packaging/monitoring \
        "$2/licences" "${@:3}" "$stage/$1"
    chmod -R u=rwX,go=rX "$stage/$1"
}

pack_tarball() {
    local -r name=adit-$version-linux-x86_64
    gather "$name" "$linux" "$linux"/{adit,libadit.so*} packaging/{adit.1,adit.bash,*.service}
    tar -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner -czf "$folder/$name.tar.gz" "$name"
}

pack_deb() {
    cpack --config "$linux/CPackConfig.cmake" -B "$stage/deb" >/dev/null
    mv "$stage"/deb/*.deb "$folder"
}

pack_zip() {
    local -r name=adit-$version-windows-x86_64
    gather "$name" "$windows" "$windows"/{adit.exe,libadit.dll,libadit.dll.a} packaging/windows/*.bat
    sed -i 's/\r*$/\r/' "$stage/$name"/*.bat
    (cd "$stage" && cmake -E tar cf "$folder/$name.zip" --format=zip "$name")
}

mkdir -p "$folder"
rm -f "$folder"/{adit[-_]*,SHA256SUMS}
pack_tarball
packaging/hiveos/pack.sh "$linux/adit" "$folder"
pack_deb
pack_zip
cd "$folder"
sha256sum adit[-_]* | tee SHA256SUMS
