#include "coins/ergo/search/takeover.h"

#include <math.h>

#include "base/assert.h"

#define SHORTEST_SLICE_SECONDS 0.003

static void add_pieces(adit_takeover *t, adit_rows rows, uint32_t table_rows, adit_host_user *host)
{
    while (rows.first < rows.end) {
        ADIT_ASSERT(t->count < ADIT_COUNT(t->pieces));
        const adit_rows piece =
            adit_rows_in_common(rows, adit_chunk_around(rows.first, table_rows));
        t->pieces[t->count++] =
            (adit_piece){piece, host && adit_host_state(host, piece.first) == ADIT_CHUNK_WHOLE};
        t->rows += adit_rows_count(piece);
        rows.first = piece.end;
    }
}

void adit_takeover_begin(adit_takeover *takeover, const adit_table *table, adit_host_user *host)
{
    takeover->count = 0;
    takeover->rows = takeover->copied = 0;
    for (adit_site site = 0; site < ADIT_SITES; site++) {
        const adit_rows all = adit_table_rows(table, site);
        const adit_rows kept =
            adit_rows_count(table->kept[site]) ? table->kept[site] : (adit_rows){all.end, all.end};
        adit_host_user *source = site == ADIT_NEAR ? host : NULL;
        add_pieces(takeover, (adit_rows){all.first, kept.first}, table->layout.rows, source);
        add_pieces(takeover, (adit_rows){kept.end, all.end}, table->layout.rows, source);
    }
    takeover->left = takeover->rows;
}

static adit_piece *first_piece(adit_takeover *t, bool in_host)
{
    for (adit_piece *piece = t->pieces; piece < t->pieces + t->count; piece++)
        if (piece->in_host == in_host && adit_rows_count(piece->rows) > 0)
            return piece;
    return NULL;
}

static adit_piece *last_piece(adit_takeover *t)
{
    while (t->count > 0 && adit_rows_count(t->pieces[t->count - 1].rows) == 0)
        t->count--;
    return t->count > 0 ? &t->pieces[t->count - 1] : NULL;
}

/* Near the end, a slow bus takes on no more than it can deliver before the builder would. */
static bool is_in_time(const adit_takeover *t, const adit_builder *builder, const adit_bus *bus,
                       const adit_piece *piece)
{
    const double carried =
        (double)(bus->rows_on_the_way + adit_min(bus->load, adit_rows_count(piece->rows)));
    return bus->rows_per_second == 0 ||
           carried * builder->rows_per_second <= (double)t->left * bus->rows_per_second;
}

static bool copy(adit_takeover *t, const adit_table *table, const adit_builder *builder,
                 adit_bus *bus, adit_error *err)
{
    adit_passage passage = ADIT_PASSAGE_BEGUN;
    adit_piece *piece;
    while (passage != ADIT_PASSAGE_FULL && (piece = first_piece(t, true)) &&
           is_in_time(t, builder, bus, piece)) {
        const uint32_t before = piece->rows.first;
        if (!adit_bus_copy(bus, &passage, &piece->rows, table, err))
            return false;
        piece->in_host = passage != ADIT_PASSAGE_GONE;
        t->copied += piece->rows.first - before;
        t->left -= piece->rows.first - before;
    }
    return true;
}

/* Each load of a copy ends in a kernel. Where the bus is the faster, the builder leaves places for
 * those. Where it is the slower, they can wait for a slice, if that is short beside a load. */
static bool build(adit_takeover *t, const adit_table *table, adit_builder *builder,
                  const adit_bus *bus, adit_error *err)
{
    adit_piece *piece = first_piece(t, false);
    if (!piece && !(piece = last_piece(t)))
        return true;
    adit_pace pace = ADIT_PACE_FULL;
    double seconds = ADIT_SLICE_SECONDS;
    if (first_piece(t, true)) {
        const bool slow =
            bus->rows_per_second > 0 && bus->rows_per_second < builder->rows_per_second;
        pace = slow ? ADIT_PACE_FULL : ADIT_PACE_THIN;
        seconds = fmax(slow ? fmin(seconds, bus->load / bus->rows_per_second) : 0,
                       SHORTEST_SLICE_SECONDS);
    }
    const uint32_t before = piece->rows.first;
    const bool ok = adit_builder_advance(builder, &piece->rows, table, pace, seconds, err);
    t->left -= piece->rows.first - before;
    return ok;
}

bool adit_takeover_advance(adit_takeover *takeover, const adit_table *table, adit_builder *builder,
                           adit_bus *bus, adit_error *err)
{
    return copy(takeover, table, builder, bus, err) && build(takeover, table, builder, bus, err);
}
