/* The host memory that a rig's cards share: one budget, and within it one copy of the next table,
 * in chunks. Any card builds a chunk that nobody has, and every card may read it.
 *
 * Only a driver can give memory that the bus reaches at full speed, so each chunk belongs to the
 * device that allocated it, and goes when that device leaves. Each user belongs to one thread. */
#ifndef ADIT_COINS_ERGO_SEARCH_HOST_COPY_H
#define ADIT_COINS_ERGO_SEARCH_HOST_COPY_H

#include "coins/ergo/search/layout.h"
#include "device/device.h"

typedef struct adit_host_copy adit_host_copy;
typedef struct adit_host_user adit_host_user;
typedef struct adit_chunk adit_chunk;

enum {
    ADIT_MAX_CHUNKS = 1024 /* in one table, since N is below 2^31 */
};

#define ADIT_HOST_MEMORY_AUTO UINT64_MAX

/* What adit takes by default, if the process could have `free_bytes`. */
uint64_t adit_host_default_budget(uint64_t free_bytes);

/* Takes no memory yet. Close it after all its users have left. */
adit_host_copy *adit_host_copy_open(uint64_t limit, adit_error *err);
void adit_host_copy_close(adit_host_copy *copy);

adit_host_user *adit_host_join(adit_host_copy *copy, adit_device *dev, adit_error *err);

/* The user has nothing borrowed. Waits up to a second for others to return its chunks. */
void adit_host_leave(adit_host_user *user);

/* Bytes taken by all users, and bytes that may still be. */
uint64_t adit_host_taken(adit_host_user *user);
uint64_t adit_host_room(adit_host_user *user);

/* For memory that a user allocates for itself. The first fails if the budget lacks that much. */
bool adit_host_reserve(adit_host_user *user, uint64_t bytes);
void adit_host_unreserve(adit_host_user *user, uint64_t bytes);

/* Releases the user's own chunks that nobody is reading or writing. */
void adit_host_shed(adit_host_user *user);

/* Says which table the user needs next; the calls below concern that one. Others keep its chunks
 * for as long as this is repeated every few seconds. */
void adit_host_want(adit_host_user *user, uint32_t height, uint32_t rows);

/* The rows of the chunk that holds `row`, in a table of `rows`. */
adit_rows adit_chunk_around(uint32_t row, uint32_t rows);

typedef enum adit_chunk_state {
    ADIT_CHUNK_ABSENT,
    ADIT_CHUNK_BEGUN,
    ADIT_CHUNK_WHOLE
} adit_chunk_state;

adit_chunk_state adit_host_state(adit_host_user *user, uint32_t row);

/* Makes the user the builder of the chunk around `row`. `claimed` stays false, which is no failure,
 * if it has another builder, if there is no memory, or if this user is barred. */
bool adit_host_claim(adit_host_user *user, bool *claimed, uint32_t row, adit_error *err);

/* Gives up the chunks that the user has not finished. It has nothing borrowed. */
void adit_host_abandon(adit_host_user *user);

/* Lends the chunk around `row` for one transfer, and gives that row's address: to be read if the
 * chunk is whole, or to be written by its builder. NULL if the chunk has gone. */
adit_chunk *adit_host_borrow(adit_host_user *user, uint8_t **at, uint32_t row, bool writing);

/* `written` is the number of rows that the transfer has stored. */
void adit_host_return(adit_host_user *user, adit_chunk *chunk, uint32_t written);

/* For a row that arrived wrong: whether the CPU finds it wrong in the copy too. Its builder, whom
 * `culprit` then names, loses its chunks and is barred from building others. */
bool adit_host_blame(adit_host_user *user, char *culprit, size_t size, uint32_t row);

#endif
