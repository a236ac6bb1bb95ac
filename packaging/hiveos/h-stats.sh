# shellcheck shell=bash disable=SC2034
# Sets `khs` and `stats`. HiveOS's agent sources this file into its own shell: the work is in a
# subshell, so that nothing here can end the agent or touch its variables.
stats=$(
    cd "$(dirname "${BASH_SOURCE[0]}")" && source ./h-manifest.conf || exit

    # The last value that h-config.sh wrote for a flag, as "--flag=value" or on the next line.
    value_of() {
        sed -n "/^$1\$/{n;p;d;}; s/^$1=//p" "$CUSTOM_CONFIG_FILENAME" | tail -n 1
    }

    address=$(value_of --api)
    [[ $address == ?*:* ]] || address=127.0.0.1:${address#:}
    token=$(value_of --api-token)
    token_file=$(value_of --api-token-file)
    [[ -z $token_file ]] || token=$(tr -d '[:space:]' <"$token_file")
    # The token goes by standard input, where other users cannot read it.
    printf '%s' "${token:+Authorization: Bearer $token}" |
        curl --silent --fail --globoff --noproxy '*' --max-time 5 --header @- \
            "http://$address/api/v1/summary" |
        jq --compact-output --arg system "${gpu_stats:-}" --from-file stats.jq
) || stats=null
stats=${stats:-null}
khs=$(jq '.total_khs // 0' <<<"$stats")
