/* What other miners' flags mean: one table of rules for each. */
#ifndef ADIT_CLI_SETTINGS_OTHER_MINERS_MINERS_H
#define ADIT_CLI_SETTINGS_OTHER_MINERS_MINERS_H

#include "cli/settings/other_miners/units.h"

typedef enum adit_rule_kind {
    /* What a pool has. */
    ADIT_RULE_POOL,
    ADIT_RULE_LOGIN,
    ADIT_RULE_WORKER,
    ADIT_RULE_PASSWORD,
    ADIT_RULE_PORT,
    ADIT_RULE_TLS,
    ADIT_POOL_PARTS,

    ADIT_RULE_ALGO = ADIT_POOL_PARTS, /* each begins the flags of one more coin */
    ADIT_RULE_COIN,
    ADIT_RULE_SET,     /* the option `to`; with a `unit`, from a list with an entry for each card */
    ADIT_RULE_ENABLE,  /* turns `to` on or off; on, it is `text` unless another flag sets it */
    ADIT_RULE_DISABLE, /* the opposite */
    ADIT_RULE_API_HOST,  /* apart from its port */
    ADIT_RULE_SENSOR,    /* which one the heat limit is for */
    ADIT_RULE_NOTE,      /* has no effect, for the reason in `text` */
    ADIT_RULE_REFUSE,    /* for the reason in `text` */
    ADIT_RULE_LIST,      /* `adit devices` */
    ADIT_RULE_BENCHMARK, /* `adit bench` */
} adit_rule_kind;

typedef enum adit_rule_takes {
    ADIT_TAKES_VALUE,
    ADIT_TAKES_NOTHING,
    ADIT_TAKES_EITHER,
} adit_rule_takes;

/* A flag may have several rules, and all of them apply. */
typedef struct adit_rule {
    const char *flags; /* without their dashes, and with spaces between */
    const char *to;    /* an option's long name */
    const char *text;  /* beside a `unit`, the note for what that finds ADIT_ENTRY_NEEDLESS */
    adit_unit *unit;
    adit_rule_kind kind;
    adit_rule_takes takes;
    unsigned pool; /* from 1, if the flag's name says which */
    bool second_coin;
} adit_rule;

typedef struct adit_other_miner {
    const char *name; /* as --as takes it, in any case */
    const adit_rule *rules;
    const char *leave; /* the entry of a list that leaves a card alone, beside an empty one */
    const char *maker; /* if it sees, and numbers, only that one's cards; as -d takes it */
    bool one_dash;     /* long flags may have one */
    bool any_case;
    bool spaced_lists; /* the entries of a list may be words of their own */
    bool pool_lists;   /* one flag may name several pools, with commas between */
} adit_other_miner;

enum {
    ADIT_OTHER_MINERS = 10
};

/* Each one's rules end in one without `flags`. */
extern const adit_other_miner adit_other_miners[ADIT_OTHER_MINERS];

#endif
