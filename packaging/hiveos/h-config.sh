# shellcheck shell=bash
# Turns the flight sheet into adit's arguments, one to a line, so that no shell ever parses them.
# HiveOS sources this file after the manifest: the work is in a subshell, to leave nothing behind.
(
    # HiveOS starts h-run.sh whatever happens here, so the last flight sheet goes first.
    umask 077
    rm -f "$CUSTOM_CONFIG_FILENAME"{,.refused,.starts}

    # `message` is HiveOS's own command, which writes to the worker's page.
    fail() {
        echo "adit: $1; nothing is mined until it is mended" |
            tee "$CUSTOM_CONFIG_FILENAME.refused" >&2
        message error "adit: $1" </dev/null &>/dev/null
        exit 1
    }

    # setting FLAG VALUE: an empty value is left out, and a line break cannot start an argument.
    setting() {
        local -r value=${2//[$'\r\n']/}
        [[ -z $value ]] || arguments+=("$1=$value")
    }

    extra_has() { grep -qxE -e "($1)(=.*)?" <<<"$words"; }

    declare -a arguments=() urls=() extra=()
    read -r -d '' -a urls <<<"${CUSTOM_URL//$'\r'/ }"
    ((${#urls[@]})) || fail "the flight sheet has no pool URL"

    # xargs splits at spaces and honours quotes, as a shell would, but expands nothing.
    words=$(xargs -r printf '%s\n' <<<"${CUSTOM_USER_CONFIG//$'\r'/ }") ||
        fail "a quote in the flight sheet's extra arguments is not closed"
    [[ -z $words ]] || mapfile -t extra <<<"$words"

    extra_has '-a.*|--algo|--algorithm' || setting --algo "${CUSTOM_ALGO:-autolykos2}"
    extra_has --api || setting --api "$ADIT_API"
    # Ahead of the pools, a pool's flag describes them all. Further pools must come after them.
    if ! extra_has '-o.*|--url'; then
        arguments+=("${extra[@]}")
        extra=()
    fi
    # The password is the first pool's. adit passes it on to the others where that is safe.
    password=$CUSTOM_PASS
    for url in "${urls[@]}"; do
        setting --url "$url"
        setting --user "$CUSTOM_TEMPLATE"
        setting --pass "$password"
        [[ ${url,,} =~ ^(daemon\+)?https?://|^neptune:// ]] || password=
    done

    printf '%s\n' "${arguments[@]}" "${extra[@]}" >"$CUSTOM_CONFIG_FILENAME" && exit
    rm -f "$CUSTOM_CONFIG_FILENAME" # half a login is somebody else's
    fail "the flight sheet cannot be saved in $CUSTOM_CONFIG_FILENAME"
) || return 1
