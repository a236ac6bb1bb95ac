/* Neptune's digests, pow and headers as its node writes them in JSON.
 *
 * A reader takes a value that may be NULL and the `name` to call it by, and fails with
 * ADIT_E_PROTOCOL and a message that names the member at fault. Unknown members are skipped. */
#ifndef ADIT_COINS_NEPTUNE_NODE_JSON_H
#define ADIT_COINS_NEPTUNE_NODE_JSON_H

#include "coins/neptune/search/block.h"
#include "net/json_span.h"

enum {
    ADIT_NEPTUNE_POW_JSON_SIZE = 5120,  /* 60 digests of 83 bytes, and four names */
    ADIT_NEPTUNE_PATHS_JSON_SIZE = 544, /* 6 digests, and three names */
    ADIT_NEPTUNE_HEADER_JSON_SIZE = ADIT_NEPTUNE_POW_JSON_SIZE + 640,
    ADIT_NEPTUNE_WORK_LIMBS = 6, /* of 32 bits, in the cumulative work */
    ADIT_NEPTUNE_DIFFICULTY_LIMBS = ADIT_DIFFICULTY_BITS / 32
};

/* A node writes a block one way on its JSON-RPC port, and another on its own. */
typedef struct adit_neptune_form {
    const char *path_a, *path_b, *prev_block, *cumulative_work;
    const char *guesser, *receiver_digest, *lock_script_hash, *transaction;
    bool in_limbs; /* a large number is an array of 32-bit words, low first, and not decimal */
} adit_neptune_form;

extern const adit_neptune_form adit_neptune_rpc_form, adit_neptune_port_form;

bool adit_neptune_read_digest(adit_digest *digest, const json_t *json, const char *name,
                              adit_error *err);

/* An array of exactly `count` digests. */
bool adit_neptune_read_digests(adit_digest *digests, size_t count, const json_t *json,
                               const char *name, adit_error *err);

/* A whole number below p, bare or in a string. */
bool adit_neptune_read_word(uint64_t *word, const json_t *json, const char *name, adit_error *err);

bool adit_neptune_read_pow(adit_neptune_pow *pow, const json_t *json, const adit_neptune_form *form,
                           adit_error *err);
bool adit_neptune_read_paths(adit_neptune_paths *paths, const json_t *json, adit_error *err);
bool adit_neptune_read_header(adit_neptune_header *header, const json_t *json,
                              const adit_neptune_form *form, adit_error *err);

/* Each returns `text`. A header is written in the form of JSON-RPC. */
char *adit_neptune_write_pow(char text[ADIT_NEPTUNE_POW_JSON_SIZE], const adit_neptune_pow *pow,
                             const adit_neptune_form *form);
char *adit_neptune_write_paths(char text[ADIT_NEPTUNE_PATHS_JSON_SIZE],
                               const adit_neptune_paths *paths);
char *adit_neptune_write_header(char text[ADIT_NEPTUNE_HEADER_JSON_SIZE],
                                const adit_neptune_header *header, const adit_neptune_pow *pow);

/* What `adit verify neptune` is asked to hash. */
typedef struct adit_neptune_question {
    adit_neptune_pow pow;
    adit_neptune_paths paths;
    bool has_threshold;
    adit_digest threshold;
} adit_neptune_question;

/* Reads {"pow": ..., "pow_mast_paths": ..., "threshold": optional}, of at most ADIT_JSON_MAX_LOAD
 * bytes. Fails with ADIT_E_INPUT, and with a message that reads well after the file's name. */
bool adit_neptune_read_question(adit_neptune_question *question, const char *text, size_t length,
                                adit_error *err);

#endif
