/* A block that a Neptune node proposes, read from either of its ports. Nothing here touches the
 * network. */
#ifndef ADIT_COINS_NEPTUNE_NODE_TEMPLATE_H
#define ADIT_COINS_NEPTUNE_NODE_TEMPLATE_H

#include "coins/neptune/node/json.h"
#include "coins/neptune/search/neptune.h"

/* An announcement of these two words and a third retires its transaction at that time. */
#define ADIT_NEPTUNE_RETIREMENT_0 UINT64_C(0x4D434D58585856)
#define ADIT_NEPTUNE_RETIREMENT_1 UINT64_C(15725664001572566400)

/* It never changes once read, and lives as long as anyone holds it. */
typedef struct adit_neptune_template {
    atomic_uint holders;
    const adit_neptune_form *form;
    adit_digest digest; /* names the proposal: the block hash, with `pow` as it is here */
    adit_digest parent;
    adit_neptune_header header;
    adit_neptune_stamp stamp; /* the header's paths and threshold */
    adit_neptune_pow pow;     /* the node's, with the version written in */
    adit_u256 reward;         /* the guesser's, in the smallest units; 0 if it was not found */
    char unknown[160];        /* metadata members that adit does not understand, or "" */

    /* The first and the last stamp that the transaction allows; both 0 if they cannot be told. */
    uint64_t transaction_ms, latest_ms;

    bool is_summary;            /* a relay keeps the rest of the block, and alone can deliver it */
    adit_json_span header_text; /* within `block` */
    size_t length;
    char block[]; /* as the node wrote it */
} adit_neptune_template;

/* `metadata` is what the node's own port calls a puzzle. The template has one holder. Fails with
 * ADIT_E_WRONG if the metadata has a digest that the block does not hash to. */
const adit_neptune_template *adit_neptune_template_read(adit_json_span block,
                                                        adit_json_span metadata,
                                                        const adit_neptune_form *form,
                                                        adit_error *err);

/* Both may be called from any thread, and accept NULL. */
const adit_neptune_template *adit_neptune_template_hold(const adit_neptune_template *template);
void adit_neptune_template_release(const adit_neptune_template *template);

/* Makes `*place` hold `template`, in place of what it held. */
void adit_neptune_template_set(const adit_neptune_template **place,
                               const adit_neptune_template *template);

/* The guesser's reward in coins. */
double adit_neptune_template_reward(const adit_neptune_template *template);

#endif
