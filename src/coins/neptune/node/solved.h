/* A solved block as text: made ready for its node, and kept in a file while it cannot get there. */
#ifndef ADIT_COINS_NEPTUNE_NODE_SOLVED_H
#define ADIT_COINS_NEPTUNE_NODE_SOLVED_H

#include "coins/neptune/node/template.h"
#include "log/log.h"
#include "net/url.h"

enum {
    ADIT_NEPTUNE_MAX_BLOCK = 32 << 20 /* bytes of text; the largest valid block has about 21 MB */
};

/* One allocation, to be released with adit_neptune_solved_release(). */
typedef struct adit_neptune_solved {
    const adit_neptune_form *form;
    uint64_t height;
    adit_digest hash;
    adit_json_span block, pow; /* within `text` */
    bool kept;                 /* an attempt was made to write the file */
    char file[4096];           /* "" unless it was written */
    size_t length;
    char text[]; /* {"pow":POW,"block":BLOCK}, which is also the file */
} adit_neptune_solved;

/* The block is the node's own text, but for the header's `pow`, timestamp, difficulty and
 * cumulative work. */
adit_neptune_solved *adit_neptune_solve(const adit_neptune_template *template,
                                        const adit_neptune_header *header,
                                        const adit_neptune_pow *pow, adit_digest hash,
                                        adit_error *err);

/* Writes the block to the owner's state folder, once, and logs the command that sends it to `node`.
 * `cookie` is the owner's --node-cookie, or NULL. */
void adit_neptune_solved_keep(adit_neptune_solved *solved, const adit_url *node, const char *cookie,
                              adit_log *log);

/* Reads such a file; its height and hash stay 0. Fails with ADIT_E_INPUT. */
adit_neptune_solved *adit_neptune_solved_load(const char *path, adit_error *err);

/* Deletes the file too if the block is `settled`: taken, or too late. Accepts NULL. */
void adit_neptune_solved_release(adit_neptune_solved *solved, bool settled);

#endif
