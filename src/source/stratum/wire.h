/* Stratum's bytes: a pool's stream cut into lines, and all the lines that we send. A `login`,
 * `password` or `id` given as a string is JSON already. */
#ifndef ADIT_SOURCE_STRATUM_WIRE_H
#define ADIT_SOURCE_STRATUM_WIRE_H

#include "source/stratum/work.h"

struct evbuffer;

enum {
    ADIT_STRATUM_MAX_LINE = 64 << 10 /* bytes, without the newline */
};

/* The ids of our requests. */
enum {
    ADIT_STRATUM_SUBSCRIBE = 1,
    ADIT_STRATUM_AUTHORIZE,
    ADIT_STRATUM_ASK_PREFIXES,
    ADIT_STRATUM_FIRST_SHARE
};

/* Takes the next line, terminated and without its newline, to be released with free(); NULL if it
 * has not all come. `scanned` starts at 0 with each stream. Fails as soon as a line is too long. */
bool adit_stratum_take_line(char **line, size_t *length, struct evbuffer *input, size_t *scanned,
                            adit_error *err);

/* `text` as JSON, to be released with free(); NULL unless it is UTF-8. */
char *adit_stratum_quote(const char *text);

void adit_stratum_send_subscribe(struct evbuffer *output);
void adit_stratum_send_authorize(struct evbuffer *output, const char *login, const char *password);
void adit_stratum_send_ask_prefixes(struct evbuffer *output);
void adit_stratum_send_share(struct evbuffer *output, const adit_pool_messages *coin,
                             uint64_t request, const char *login, const adit_solution *solution);

/* Answers ADIT_STRATUM_PING or ADIT_STRATUM_GET_VERSION. */
void adit_stratum_send_answer(struct evbuffer *output, const adit_stratum_message *question);

#endif
