# shellcheck shell=bash disable=SC2154 # libraries.sh sets the variables
# How each bundled library is built, for libraries.sh to source. A recipe finds the library in
# ./source, and puts headers, archives, pkg-config files and the licence into $out.

# usage: describe MODULE LIBS [CFLAGS]
# The libraries' own pkg-config files name the folder of the build, and some are not for archives.
describe() {
    mkdir -p "$out/lib/pkgconfig"
    cat >"$out/lib/pkgconfig/$1.pc" <<EOF
prefix=\${pcfiledir}/../..
Name: $1
Description: $1, as adit bundles it
Version: $(dpkg-parsechangelog -l source/debian/changelog -S Version | sed 's/[-+~].*//')
Cflags: -I\${prefix}/include ${3:-}
Libs: -L\${prefix}/lib $2
EOF
}

# usage: keep FOLDER FILE...
keep() {
    install -D -m 644 -t "$out/$1" "${@:2}"
}

# usage: cmake_build 'TARGET...' OPTION...
cmake_build() {
    CFLAGS="${cflags[*]} -ffile-prefix-map=$PWD/=" cmake -S source -B build -G Ninja -Wno-dev \
        -DCMAKE_TOOLCHAIN_FILE="$toolchain" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS_RELEASE=-DNDEBUG -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "${@:2}"
    # shellcheck disable=SC2086 # a list of words
    ninja -C build -j "$jobs" $1
}

# What stays is RSA, ECDSA and EdDSA; ECDHE; AES and ChaCha20; and the SHA family. It loads no
# settings and no modules. Its folder of authorities cannot exist, so that nobody can plant one:
# /dev/null is no folder on Linux, and Windows allows no ? in a name.
# Debian turns on TLS in the kernel, for which the headers of the sysroot are too old.
build_openssl() {
    local -rA platform=([linux]=linux-x86_64 [windows]=mingw64)
    local -rA system=([linux]='-ldl -pthread' [windows]='-lws2_32 -lcrypt32')
    (
        cd source || exit
        CC=$cc AR=${tools}ar RANLIB=${tools}ranlib CFLAGS="${cflags[*]} ${sysroot_flags[*]}" \
            perl Configure "${platform[$target]}" --prefix='/dev/null/?' --openssldir='/dev/null/?' \
            no-{shared,module,dso,engine,legacy,autoload-config,tests,makedepend,deprecated} \
            no-{aria,bf,blake2,camellia,cast,cmac,des,dh,dsa,ec2m,gost,idea,md4,mdc2,ocb,rc2,rc4} \
            no-{rmd160,scrypt,seed,siphash,siv,sm2,sm3,sm4,whirlpool} \
            no-{async,cmp,cms,comp,ct,dgram,dtls,ktls,multiblock,nextprotoneg,ocsp,psk,rfc3779} \
            no-{srp,srtp,ssl-trace,ssl3,tls1,tls1-method,tls1_1,tls1_1-method,ts,ui-console}
        make -j "$jobs" build_generated
        make -j "$jobs" libcrypto.a libssl.a
    )
    keep include/openssl source/include/openssl/*.h
    keep lib source/lib{crypto,ssl}.a
    keep licences/openssl source/LICENSE.txt
    describe openssl "-lssl -lcrypto ${system[$target]}"
}

build_curl() {
    local -rA system=([linux]='-ldl -pthread' [windows]='-lws2_32 -lcrypt32 -lbcrypt')
    cmake_build libcurl -DOPENSSL_ROOT_DIR="$ADIT_LIBRARIES" -DOPENSSL_USE_STATIC_LIBS=ON \
        -D{HTTP_ONLY,CURL_USE_OPENSSL,ENABLE_IPV6,ENABLE_THREADED_RESOLVER}=ON \
        -D{BUILD_{CURL_EXE,SHARED_LIBS,TESTING},ENABLE_{MANUAL,UNIX_SOCKETS},PICKY_COMPILER}=OFF \
        -D{CURL_{ZLIB,USE_LIBPSL,USE_LIBSSH2},USE_LIBIDN2}=OFF -DCURL_CA_{BUNDLE,PATH}=none \
        -DCURL_DISABLE_{ALTSVC,COOKIES,DOH,GETOPTIONS,HSTS,MIME,NETRC,NTLM,PROGRESS_METER}=ON \
        -DCURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON
    keep include/curl source/include/curl/*.h
    keep lib build/lib/libcurl.a
    keep licences/curl source/COPYING
    describe libcurl "-lcurl -lssl -lcrypto ${system[$target]}" -DCURL_STATICLIB
}

build_libevent() {
    local -rA system=([linux]=-pthread [windows]='-lws2_32 -liphlpapi -lshell32 -ladvapi32')
    cmake_build 'event_core_static event_extra_static' -DEVENT__LIBRARY_TYPE=STATIC \
        -DEVENT__DISABLE_{OPENSSL,BENCHMARK,TESTS,REGRESS,SAMPLES,DEBUG_MODE}=ON
    keep include/event2 {source,build}/include/event2/*.h
    keep lib build/lib/libevent_{core,extra}.a
    keep licences/libevent source/LICENSE
    describe libevent_core "-levent_core ${system[$target]}"
    describe libevent_extra "-levent_extra -levent_core ${system[$target]}"
}

build_jansson() {
    cmake_build jansson -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF -DJANSSON_WITHOUT_TESTS=ON
    keep include build/include/jansson{,_config}.h
    keep lib build/lib/libjansson.a
    keep licences/jansson source/LICENSE
    describe jansson -ljansson
}

# For the unit tests only: it is in no package, so its licence is not with the others.
build_cmocka() {
    cmake_build cmocka-static -DWITH_STATIC_LIB=ON -DWITH_EXAMPLES=OFF
    keep include source/include/cmocka.h
    install -D -m 644 build/src/libcmocka-static.a "$out/lib/libcmocka.a"
    keep share/cmocka source/COPYING
    describe cmocka -lcmocka
}
