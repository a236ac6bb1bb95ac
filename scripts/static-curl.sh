#!/usr/bin/env bash
# usage: static-curl.sh
# Prints the prefix of a static libcurl that needs only OpenSSL and glibc; the distribution's own
# libcurl.a wants a dozen libraries, some of which have no archive. It is built from the
# distribution's source package, with its security patches, once for each version of libcurl that
# is installed. Root is not needed, and the machine's apt settings and lists are only read.
set -euo pipefail

readonly OPTIONS=(
    --disable-shared --enable-static --with-pic --disable-dependency-tracking
    --enable-http --enable-proxy --enable-ipv6 --enable-threaded-resolver --with-openssl
    --without-ca-{bundle,path,fallback} # src/net/tls.c finds the authorities
    --disable-{dict,file,ftp,gopher,imap,ldap,ldaps,mqtt,pop3,rtsp,smb,smtp,telnet,tftp}
    --disable-{alt-svc,cookies,doh,hsts,manual,netrc,ntlm,ntlm-wb,tls-srp,unix-sockets}
    --without-{brotli,libgsasl,libidn2,libpsl,librtmp,libssh2,nghttp2,zlib,zstd}
)

fail() {
    echo "$0: $1" >&2
    exit 1
}

# Unpacks the source as ./source, from wherever the machine takes its main packages.
fetch() {
    mkdir -p lists/partial cache parts
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Identifier: Packages' \
        'Component: main' "Origin: $(dpkg-vendor --query Vendor)" | sort -u >sources.list
    [[ -s sources.list ]] || fail "apt has no package lists; run apt-get update as root"
    local -a apt=(apt-get -q -o "Dir::Etc::SourceList=$PWD/sources.list"
        -o "Dir::Etc::SourceParts=$PWD/parts" -o "Dir::State::Lists=$PWD/lists"
        -o "Dir::Cache=$PWD/cache")
    "${apt[@]}" update
    "${apt[@]}" source --download-only curl
    dpkg-source --skip-patches -x curl_*.dsc source
}

# The last patches of the series rename the library for GnuTLS and NSS, and are not for OpenSSL.
apply_patches() {
    local name
    while read -r name _; do
        [[ -z $name || $name == \#* || $name =~ (gnutls|nss)\.patch$ ]] ||
            patch -p1 -i "debian/patches/$name"
    done <debian/patches/series
    find . -exec touch -r configure {} + # or make would ask for autoconf
}

build() {
    fetch
    cd source
    apply_patches
    ./configure --prefix="$work/prefix" --libdir="$work/prefix/lib" "${OPTIONS[@]}" \
        CFLAGS='-O2 -fstack-protector-strong' CPPFLAGS=-D_FORTIFY_SOURCE=2
    make -j "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" -C lib install
    make -C include install
}

version=$(dpkg-query -W -f '${Version}-${Architecture}' \
    "libcurl4-openssl-dev:$(dpkg --print-architecture)") ||
    fail "a static build needs Debian or Ubuntu, with libcurl4-openssl-dev installed"
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/adit
prefix=$cache/curl-$version-$(cksum <<<"${OPTIONS[*]}" | cut -d ' ' -f 1)

if [[ ! -d $prefix ]]; then
    echo "Building a static libcurl in $cache, once." >&2
    mkdir -p "$cache"
    work=$(mktemp -d "$cache/curl-build.XXXXXX")
    trap '(($? == 0)) || tail -n 30 "$work/log" >&2; rm -rf "$work"' EXIT
    (
        cd "$work"
        build
    ) &>"$work/log"
    mv -T "$work/prefix" "$prefix" || [[ -d $prefix ]] # another build may have come first
fi
echo "$prefix"
