#include "coins/ergo/search/host_copy.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "coins/ergo/search/reference.h"
#include "os/clock.h"
#include "os/host.h"

enum {
    LARGEST_CHUNK = 1 << 21, /* rows: 64 MiB */
    FEWEST_CHUNKS = 16
};

/* Pinned memory cannot be swapped out, so this much stays free: by default, and in any case. */
#define AMPLE_BYTES (3072 * ADIT_MIB)
#define LAST_BYTES (256 * ADIT_MIB)

#define ABSENCE_SECONDS 5.0 /* after which a user counts as resting or hung */
#define LEAVING_SECONDS 1.0

struct adit_chunk {
    adit_host_user *owner; /* NULL if this entry has no memory that may be used */
    adit_buffer *buffer;
    uint8_t *bytes;
    uint32_t size;
    bool leaving;
    unsigned loans;

    uint32_t height, rows; /* of the table; no rows if it holds nothing */
    adit_rows span;
    uint32_t written;
    adit_host_user *builder; /* NULL once that has left */
};

struct adit_host_user {
    adit_host_copy *copy;
    adit_host_user *next;
    adit_device *dev;
    uint32_t height, rows; /* wanted */
    double seen;
    bool barred;
    bool refused; /* by its driver, for this table */
};

struct adit_host_copy {
    pthread_mutex_t lock;
    uint64_t limit, taken;
    bool automatic;
    adit_host_user *users;
    adit_chunk chunks[ADIT_MAX_CHUNKS];
    size_t count; /* entries that have ever been used */
};

static adit_host_copy *lock(const adit_host_user *user)
{
    pthread_mutex_lock(&user->copy->lock);
    return user->copy;
}

static void unlock(const adit_host_user *user)
{
    pthread_mutex_unlock(&user->copy->lock);
}

uint64_t adit_host_default_budget(uint64_t free_bytes)
{
    return adit_min(free_bytes / 2, free_bytes - adit_min(free_bytes, AMPLE_BYTES));
}

adit_host_copy *adit_host_copy_open(uint64_t limit, adit_error *err)
{
    adit_host_copy *copy = adit_alloc(sizeof *copy, err);
    if (copy) {
        pthread_mutex_init(&copy->lock, NULL);
        copy->automatic = limit == ADIT_HOST_MEMORY_AUTO;
        copy->limit = copy->automatic ? adit_host_default_budget(adit_host_free_memory()) : limit;
    }
    return copy;
}

void adit_host_copy_close(adit_host_copy *copy)
{
    if (copy)
        pthread_mutex_destroy(&copy->lock);
    free(copy);
}

adit_host_user *adit_host_join(adit_host_copy *copy, adit_device *dev, adit_error *err)
{
    adit_host_user *user = adit_alloc(sizeof *user, err);
    if (!user)
        return NULL;
    *user = (adit_host_user){.copy = copy, .dev = dev};
    user->next = lock(user)->users;
    copy->users = user;
    unlock(user);
    return user;
}

/* The automatic budget shrinks on a machine that fills. It never passes its first value, since a
 * container may not count pinned memory as used. */
static uint64_t room_in(const adit_host_copy *copy, uint64_t free_bytes)
{
    const uint64_t budget =
        copy->automatic ? adit_min(adit_host_default_budget(free_bytes + copy->taken), copy->limit)
                        : copy->limit;
    return adit_min(budget - adit_min(budget, copy->taken),
                    free_bytes - adit_min(free_bytes, LAST_BYTES));
}

uint64_t adit_host_taken(adit_host_user *user)
{
    const uint64_t taken = lock(user)->taken;
    unlock(user);
    return taken;
}

uint64_t adit_host_room(adit_host_user *user)
{
    const uint64_t free_bytes = adit_host_free_memory();
    const uint64_t room = room_in(lock(user), free_bytes);
    unlock(user);
    return room;
}

bool adit_host_reserve(adit_host_user *user, uint64_t bytes)
{
    const uint64_t free_bytes = adit_host_free_memory();
    const bool fits = bytes <= room_in(lock(user), free_bytes);
    user->copy->taken += fits ? bytes : 0;
    unlock(user);
    return fits;
}

void adit_host_unreserve(adit_host_user *user, uint64_t bytes)
{
    lock(user)->taken -= bytes;
    unlock(user);
}

static bool is_whole(const adit_chunk *chunk)
{
    return chunk->written == adit_rows_count(chunk->span);
}

static bool is_being_built(const adit_chunk *chunk)
{
    return chunk->rows != 0 && !is_whole(chunk);
}

/* Returns how many of the user's chunks are left. Releasing may take long, and needs no lock. */
static size_t release_idle_chunks(adit_host_user *user, bool leaving)
{
    size_t left = 0;
    adit_host_copy *copy = lock(user);
    for (adit_chunk *chunk = copy->chunks; chunk < copy->chunks + copy->count; chunk++) {
        if (chunk->owner != user)
            continue;
        chunk->leaving = leaving;
        if (chunk->loans > 0 || (!leaving && is_being_built(chunk))) {
            left++;
            continue;
        }
        const adit_chunk gone = *chunk;
        *chunk = (adit_chunk){0};
        unlock(user);
        adit_buffer_release(user->dev, gone.buffer);
        lock(user)->taken -= gone.size;
    }
    unlock(user);
    return left;
}

void adit_host_shed(adit_host_user *user)
{
    release_idle_chunks(user, false);
}

/* A chunk that a resting or hung card still has on loan is never released, and stays counted. */
void adit_host_leave(adit_host_user *user)
{
    if (!user)
        return;
    adit_host_abandon(user);
    const double deadline = adit_now() + LEAVING_SECONDS;
    while (release_idle_chunks(user, true) > 0 && adit_now() < deadline)
        adit_sleep(0.005);

    adit_host_copy *copy = lock(user);
    for (adit_chunk *chunk = copy->chunks; chunk < copy->chunks + copy->count; chunk++) {
        chunk->owner = chunk->owner == user ? NULL : chunk->owner;
        chunk->builder = chunk->builder == user ? NULL : chunk->builder;
    }
    adit_host_user **link = &copy->users;
    while (*link != user)
        link = &(*link)->next;
    *link = user->next;
    unlock(user);
    free(user);
}

void adit_host_want(adit_host_user *user, uint32_t height, uint32_t rows)
{
    lock(user);
    user->refused = user->refused && height == user->height;
    user->height = height;
    user->rows = rows;
    user->seen = adit_now();
    unlock(user);
}

adit_rows adit_chunk_around(uint32_t row, uint32_t rows)
{
    uint32_t size = LARGEST_CHUNK;
    while (size > 1 && size > rows / FEWEST_CHUNKS)
        size /= 2;
    const uint32_t first = row / size * size;
    return (adit_rows){first, (uint32_t)adit_min(first + size, rows)};
}

static bool is_for(const adit_chunk *chunk, const adit_host_user *user)
{
    return chunk->rows == user->rows && chunk->height == user->height;
}

static adit_chunk *find(const adit_host_user *user, uint32_t row)
{
    adit_host_copy *copy = user->copy;
    for (adit_chunk *chunk = copy->chunks; chunk < copy->chunks + copy->count; chunk++)
        if (is_for(chunk, user) && !chunk->leaving && chunk->span.first <= row &&
            row < chunk->span.end)
            return chunk;
    return NULL;
}

adit_chunk_state adit_host_state(adit_host_user *user, uint32_t row)
{
    lock(user);
    const adit_chunk *chunk = find(user, row);
    const adit_chunk_state state = !chunk            ? ADIT_CHUNK_ABSENT
                                   : is_whole(chunk) ? ADIT_CHUNK_WHOLE
                                                     : ADIT_CHUNK_BEGUN;
    unlock(user);
    return state;
}

static bool is_wanted(const adit_host_copy *copy, const adit_chunk *chunk, double now)
{
    for (const adit_host_user *user = copy->users; user && chunk->rows; user = user->next)
        if (is_for(chunk, user) && now - user->seen < ABSENCE_SECONDS)
            return true;
    return false;
}

/* A chunk that may be written over; or NULL, and then `coming` says whether one soon may be. The
 * user's own come first, since a driver may wait while it writes to memory that another pinned. */
static adit_chunk *find_spent(const adit_host_user *user, bool *coming, uint32_t size)
{
    adit_host_copy *copy = user->copy;
    const double now = adit_now();
    adit_chunk *foreign = NULL;
    *coming = false;
    for (adit_chunk *chunk = copy->chunks; chunk < copy->chunks + copy->count; chunk++) {
        if (chunk->size < size || chunk->leaving || chunk->loans > 0 || is_being_built(chunk) ||
            is_for(chunk, user))
            continue;
        if (is_wanted(copy, chunk, now))
            *coming = true;
        else if (chunk->owner == user)
            return chunk;
        else if (!foreign)
            foreign = chunk;
    }
    return foreign;
}

/* `needs_memory` says that only a new chunk would help. */
static bool try_claim(adit_host_user *user, bool *needs_memory, adit_rows span, uint32_t size)
{
    lock(user);
    bool coming = true;
    const bool due = !user->barred && !find(user, span.first);
    adit_chunk *chunk = due ? find_spent(user, &coming, size) : NULL;
    if (chunk) {
        chunk->height = user->height;
        chunk->rows = user->rows;
        chunk->span = span;
        chunk->written = 0;
        chunk->builder = user;
    }
    *needs_memory = !chunk && !coming && !user->refused;
    unlock(user);
    return chunk != NULL;
}

static bool enter(adit_host_user *user, adit_chunk fresh)
{
    adit_host_copy *copy = lock(user);
    size_t i = 0;
    while (i < ADIT_MAX_CHUNKS && copy->chunks[i].size != 0)
        i++;
    if (i < ADIT_MAX_CHUNKS) {
        copy->chunks[i] = fresh;
        copy->count = adit_max(copy->count, i + 1);
    }
    unlock(user);
    return i < ADIT_MAX_CHUNKS;
}

/* A refusal by the budget or the driver is no failure. */
static bool add_chunk(adit_host_user *user, uint32_t size, adit_error *err)
{
    if (!adit_host_reserve(user, size))
        return true;
    adit_chunk fresh = {.owner = user, .size = size};
    const bool ok = (fresh.buffer = adit_buffer_create(user->dev, size, ADIT_ON_HOST, err)) &&
                    (fresh.bytes = adit_buffer_map(user->dev, fresh.buffer, err));
    if (ok && enter(user, fresh))
        return true;
    adit_buffer_release(user->dev, fresh.buffer);
    adit_host_unreserve(user, size);
    user->refused = true;
    return ok || err->code == ADIT_E_MEMORY;
}

bool adit_host_claim(adit_host_user *user, bool *claimed, uint32_t row, adit_error *err)
{
    const adit_rows span = adit_chunk_around(row, user->rows);
    const uint32_t size = 32 * adit_rows_count(adit_chunk_around(0, user->rows));
    bool needs_memory;
    *claimed = try_claim(user, &needs_memory, span, size);
    if (!needs_memory)
        return true;
    if (!add_chunk(user, size, err))
        return false;
    *claimed = try_claim(user, &needs_memory, span, size);
    return true;
}

void adit_host_abandon(adit_host_user *user)
{
    adit_host_copy *copy = lock(user);
    for (adit_chunk *chunk = copy->chunks; chunk < copy->chunks + copy->count; chunk++)
        if (chunk->builder == user && !is_whole(chunk))
            chunk->rows = 0;
    unlock(user);
}

adit_chunk *adit_host_borrow(adit_host_user *user, uint8_t **at, uint32_t row, bool writing)
{
    lock(user);
    adit_chunk *chunk = find(user, row);
    if (chunk && (writing ? chunk->builder == user : is_whole(chunk))) {
        chunk->loans++;
        *at = chunk->bytes + (size_t)32 * (row - chunk->span.first);
    } else {
        chunk = NULL;
    }
    unlock(user);
    return chunk;
}

void adit_host_return(adit_host_user *user, adit_chunk *chunk, uint32_t written)
{
    lock(user);
    chunk->loans--;
    chunk->written += written;
    unlock(user);
}

static bool is_right(const uint8_t *sealed, uint32_t height, uint32_t index)
{
    uint8_t row[ADIT_AUTOLYKOS_ROW_SIZE];
    adit_autolykos_row(row, height, index);
    for (size_t i = 0; i < sizeof row; i++)
        if (sealed[i] != row[sizeof row - 1 - i])
            return false;
    return true;
}

static void bar(adit_host_copy *copy, adit_host_user *builder)
{
    if (builder)
        builder->barred = true;
    for (adit_chunk *chunk = copy->chunks; chunk < copy->chunks + copy->count; chunk++)
        if (chunk->builder == builder)
            chunk->rows = 0;
}

bool adit_host_blame(adit_host_user *user, char *culprit, size_t size, uint32_t row)
{
    uint8_t *at;
    adit_chunk *chunk = adit_host_borrow(user, &at, row, false);
    if (!chunk)
        return false;
    const bool wrong = !is_right(at, user->height, row);
    adit_host_copy *copy = lock(user);
    if (wrong) {
        snprintf(culprit, size, "%s",
                 chunk->builder ? adit_device_describe(chunk->builder->dev)->label
                                : "a card that has since stopped");
        bar(copy, chunk->builder);
    }
    chunk->loans--;
    unlock(user);
    return wrong;
}
