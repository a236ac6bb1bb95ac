/* All that is particular to one coin. Its folder defines one of these, and list.c names it. A
 * pointer may be NULL only where that is said. */
#ifndef ADIT_COINS_COIN_H
#define ADIT_COINS_COIN_H

#include "bench/subject.h"
#include "check/coin_checks.h"
#include "coins/option.h"
#include "source/endpoint.h"
#include "source/network_watch.h"

/* One run of `adit verify`, or of a coin's own command. */
typedef struct adit_call {
    const char *operand;     /* the word after the command, or after verify's algorithm; or NULL */
    const adit_value *flags; /* the coin's own */
    adit_value height;
    adit_log_options log;

    size_t url_count;
    const char *url;      /* the first -o, or NULL */
    adit_endpoint server; /* with the settings of that -o, but with no `url` yet */
} adit_call;

typedef struct adit_command_info {
    const char *name;
    size_t operands;   /* how many words it takes that are not flags, at most */
    const char *usage; /* a line for each form; goes through adit_with_coins() */
    const char *summary;

    /* In a coin's own commands only. */
    const char *flags; /* their long names, each between spaces */
    bool (*run)(const adit_call *call, adit_error *err);
} adit_command_info;

/* Another miner's flags, with a space on both sides and dashes for underscores. */
typedef struct adit_foreign_flags {
    const char *names, *advice;
} adit_foreign_flags;

/* What other miners call the coin or its algorithm. "" is for those that mine it unasked. */
typedef struct adit_foreign_name {
    const char *name;
    const char
        *miners; /* as cli/settings/other_miners names them, with spaces between; NULL for all */
} adit_foreign_name;

/* Another miner's long flag that stands for one of the coin's own switches. */
typedef struct adit_foreign_switch {
    const char *miner, *flag;
    const char *value, *option; /* the value that turns the option on; NULL if none does */
    const char *otherwise;      /* the note for any other */
} adit_foreign_switch;

typedef struct adit_coin {
    const adit_algorithm *algorithm;

    /* Words for messages and --help, beside the algorithm's `name` and `coin`. */
    const char *title;       /* its full name */
    const char *a_coin;      /* the algorithm's `coin`, after "a" or "an" */
    const char *short_name;  /* as guides write it in a placeholder for a wallet; may be NULL */
    const char *unit;        /* of its amounts; may be NULL */
    const char *node_url;    /* an example, with the usual port */
    const char *height_sets; /* what a block's height changes in its proof of work; may be NULL */

    /* Pools and nodes. */
    adit_protocols protocols;
    const adit_url_scheme *scheme; /* its nodes' own; may be NULL */
    bool node_has_wallet;          /* which its blocks pay, unless a login binds the node */

    /* For --network-node. NULL if it is mined only at nodes, which tell what it earns. */
    adit_network_watch_opener *watch_network;

    /* May be NULL. Refuses a URL for reasons of the coin's own, with ADIT_E_INPUT. */
    bool (*check_url)(const adit_url *url, adit_error *err);

    /* Logins. The first refuses one, or the lack of one, that could not be paid. */
    bool (*check_login)(const adit_endpoint *endpoint, adit_error *err);
    bool (*is_address)(const char *login); /* sound or not */
    bool long_addresses; /* so that they are shown shortened, and a file may wrap them */
    bool (*same_wallet)(const char *a, const char *b); /* needed with pools */
    const char *(*secret_in)(
        const char *text); /* may be NULL; "a ... key", or NULL if it has none */

    /* `adit verify`. The report is flat; a "valid" of false fails the command with `verify_miss`.
     * NULL is a failure: a lack of memory, unless `err` is set. */
    json_t *(*verify)(const adit_call *call, adit_error *err);
    const char *verify_usage, *verify_miss;

    adit_bench_steps bench;
    adit_kernel_check *check_kernel; /* NULL to run each kernel once, as it comes */

    /* What it adds to the command line. Each list may be empty. */
    const adit_option *options;
    const adit_command_info *commands;
    size_t option_count, command_count;
    adit_foreign_flags foreign;
    const adit_foreign_name *foreign_names; /* these two end in a row of zeros, or are NULL */
    const adit_foreign_switch *foreign_switches;
} adit_coin;

#endif
