# shellcheck shell=bash disable=SC2154 # cache.sh sets cache and out
# Debian's source packages, with their security patches, for libraries.sh to source.
# Root is not needed, and the machine's apt settings and lists are only read.

# The version of a source package that the machine's own lists offer; apt-get update moves it on.
offered_version() {
    local -rA binary=([openssl]=libssl-dev [curl]=libcurl4-openssl-dev [libevent]=libevent-dev
        [jansson]=libjansson-dev [cmocka]=libcmocka-dev)
    apt-cache show --no-all-versions "${binary[$1]}" | sed -n 's/^Version: //p' | grep . ||
        fail "apt does not know ${binary[$1]}; run apt-get update as root"
}

# Lists the sources of wherever the machine takes its main packages, in $lists.
list_sources() {
    mkdir -p "$lists"/{lists/partial,cache,parts}
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Identifier: Packages' \
        'Component: main' "Origin: $(dpkg-vendor --query Vendor)" | sort -u >"$lists/sources.list"
    [[ -s $lists/sources.list ]] || fail "apt has no package lists; run apt-get update as root"
    apt-get "${apt_options[@]}" update
}

# Takes the newest version that the mirror has: its index can be ahead of its files.
download() {
    local -r name=$1 lists=$cache/sources/apt
    local -ra apt_options=(-q -o "Dir::Etc::SourceList=$lists/sources.list"
        -o "Dir::Etc::SourceParts=$lists/parts" -o "Dir::State::Lists=$lists/lists"
        -o "Dir::Cache=$lists/cache")
    local version
    exec 7>"$lists.lock"
    flock 7
    list_sources
    for version in $(apt-cache "${apt_options[@]}" showsrc --only-source "$name" |
        sed -n 's/^Version: //p' | sort -urV); do
        mkdir "$version"
        if (cd "$version" && apt-get "${apt_options[@]}" source --download-only "$name=$version"); then
            mv "$version"/* "$out"
            return
        fi
        echo "Warning: the source of $name $version did not come; trying an older one." >&8
    done
    fail "no source of $name could be downloaded"
}

# Prints the .dsc file of a source package, which has the checksums of the rest.
source_package() {
    local folder
    folder=$cache/sources/$1-$(offered_version "$1")
    once "$folder" download "$1"
    echo "$folder"/*.dsc
}

# Unpacks a .dsc file into ./source. The last patches of curl's series rename the library for GnuTLS
# and NSS, and are not for OpenSSL.
unpack() {
    local name
    dpkg-source --no-copy --skip-patches -x "$1" source
    [[ -f source/debian/patches/series ]] || return 0
    while read -r name _; do
        [[ -z $name || $name == \#* || $name =~ ^9._(gnutls|nss)\.patch$ ]] ||
            patch -d source -p1 -i "debian/patches/$name"
    done <source/debian/patches/series
}
