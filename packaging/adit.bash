# Bash completion for adit. The flags come from the program's own --help.
# shellcheck shell=bash

_adit_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_adit() {
    local program=$1 word=$2 flag=$3 command=mine
    local commands='mine demo devices verify bench check setup relay submit'
    COMPREPLY=()
    if ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
        command=${COMP_WORDS[1]}
    fi
    # Bash splits --flag=value into three words.
    if [[ $flag == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    # In a list, complete what follows the last comma.
    local head='' item=${word##*,}
    [[ $word == *,* ]] && head=${word%,*},

    case $flag in
    -a | --algo) _adit_offer -W 'autolykos2 neptune autolykos2+neptune' -- "$word" ;;
    --as)
        _adit_offer -W 't-rex lolminer rigel nbminer teamredminer srbminer gminer bzminer nanominer
            soat-miner' -- "$word"
        ;;
    --coin) _adit_offer -W 'ergo neptune' -- "$word" ;;
    --difficulty-mode) _adit_offer -W 'auto multiply ignore' -- "$word" ;;
    --watchdog) _adit_offer -W 'recover exit' -- "$word" ;;
    --*temp-limit) _adit_offer -W off -- "$word" ;;
    -d | --devices) _adit_offer -P "$head" -W 'cuda metal opencl cpu' -- "$item" ;;
    --only) _adit_offer -P "$head" -W 'hashes memory shared-memory barrier sparse' -- "$item" ;;
    bench) _adit_offer -W 'autolykos2 neptune dual sparse' -- "$word" ;;
    verify) _adit_offer -W 'autolykos2 neptune' -- "$word" ;;
    *) _adit_flag_or_file "$program" "$command" "$flag" "$word" ;;
    esac
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        _adit_offer -W "$commands" -- "$word"
    fi
}

_adit_flag_or_file() {
    local program=$1 command=$2 flag=$3 word=$4 line flags='' takes=''
    local pattern='^  (-[[:alpha:]]|  ),? +(--[a-z-]+)( ([^ ]+))?'
    while IFS= read -r line; do
        [[ $line =~ $pattern ]] || continue
        flags+=" ${BASH_REMATCH[2]}"
        if [[ $flag == "${BASH_REMATCH[1]}" || $flag == "${BASH_REMATCH[2]}" ]]; then
            takes=${BASH_REMATCH[4]}
        fi
    done < <("${program/#\~\//$HOME/}" "$command" --help 2>/dev/null)
    [[ $command == verify && $flag == neptune && $word != -* ]] && takes=FILE
    [[ $command =~ submit|setup && -z $takes && $word != -* ]] && takes=FILE

    case $takes in
    FILE) _adit_offer -f -- "$word" ;;
    DIR) _adit_offer -d -- "$word" ;;
    '') _adit_offer -W "$flags" -- "$word" ;;
    esac
    if [[ $takes == FILE || $takes == DIR ]]; then
        compopt -o filenames 2>/dev/null
    fi
    return 0
}

complete -F _adit adit
