#!/usr/bin/env bash
# usage: lint.sh BUILD_FOLDER    (`make lint` configures one, and calls this)
# Runs every linter on the tracked files, and fails at the end if any of them did.
set -uo pipefail

readonly build=$1 python=${PYTHON:-/usr/bin/python3}
declare -i status=0

# check "PATTERN..." COMMAND...: runs the command on the matching files, if there are any.
check() {
    local -a patterns
    read -ra patterns <<<"$1"
    echo "lint: ${*:2}"
    git ls-files -z "${patterns[@]}" | xargs -0 -r "${@:2}" || status=1
}

check '*.[ch] *.cu *.cuh *.cl' clang-format --dry-run --Werror
check 'src/*.c :!src/os' scripts/lint-portable.sh
check '*.py' "$python" -m flake8
check '*.py :!tests' "$python" -m mypy --config-file tools/mypy.ini
check '*.sh *.bash .ci/run' shellcheck --external-sources --source-path=SCRIPTDIR
actionlint=$(scripts/get-actionlint.sh) && check '.github/workflows/*.yml' "$actionlint" || status=1
"$python" tools/check_layers.py || status=1
scripts/check-headers.sh || status=1
check '*.c :!src/os/windows* :!tests/windows' -P "${JOBS:-1}" -n 4 scripts/tidy.sh "$build"
exit $status
