/* Fills the device with a pattern and then with its complement, so that every bit holds both
 * values, and reads each back in order and at random. All is written before any is read, which
 * empties the caches and exposes addresses that share a cell. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/memory/rows.h"
#include "check/memory/rows_code.h"
#include "check/probe.h"
#include "os/random.h"

#define SMALLEST_PIECE ADIT_MIB
#define LARGEST_PIECE (1024 * ADIT_MIB)
#define HOST_SHARE (256 * ADIT_MIB) /* the most to take where the memory is the host's own */

enum {
    MAX_PIECES = 1024,
    SAMPLE_WORDS = 512,         /* of each piece, for the host to compare itself */
    ENOUGH_WRONG_WORDS = 100000 /* past this there is no more to learn, and counting is slow */
};

typedef enum order {
    IN_ORDER,
    AT_RANDOM,
    BY_HOST,
    ORDERS,
} order;

typedef struct piece {
    adit_buffer *buffer;
    uint64_t first_word, size;
} piece;

typedef struct fault {
    uint64_t address, expected, actual;
} fault;

typedef struct memory_test {
    adit_probe *probe;
    adit_kernel *fill, *scan;
    adit_buffer *result;
    piece pieces[MAX_PIECES];
    size_t piece_count;
    uint64_t bytes, key, flip;

    uint64_t wrong[ORDERS], bytes_read[ORDERS];
    double seconds[ORDERS];
    fault faults[ADIT_FAULTS_KEPT]; /* the first, each address once */
    size_t fault_count;
    uint64_t wrong_bits;
} memory_test;

/* A card keeps a twentieth for its driver and its display. */
static uint64_t bytes_to_test(const adit_probe *probe)
{
    const uint64_t available = adit_device_free_memory(probe->dev);
    const uint64_t most = available - available / 20, limit = probe->settings->memory_limit;
    if (limit)
        return adit_min(limit, most);
    if (!probe->info->is_gpu)
        return adit_min(HOST_SHARE, available / 4);
    return adit_device_inspect(probe->dev).unified_memory ? available / 4 : most;
}

/* A driver may promise more than it gives, so a refusal only makes the pieces smaller. */
static bool allocate(memory_test *t, adit_error *err)
{
    const uint64_t wanted = bytes_to_test(t->probe);
    uint64_t largest = adit_min(LARGEST_PIECE, t->probe->info->largest_buffer);
    while (t->piece_count < MAX_PIECES) {
        const uint64_t size = adit_power_of_two_within(adit_min(largest, wanted - t->bytes));
        if (size < adit_max(SMALLEST_PIECE, t->bytes / 256))
            break;
        adit_buffer *buffer = adit_buffer_create(t->probe->dev, size, ADIT_ON_DEVICE, err);
        if (buffer) {
            t->pieces[t->piece_count++] = (piece){buffer, t->bytes / sizeof(uint64_t), size};
            t->bytes += size;
        } else if (err->code == ADIT_E_MEMORY) {
            largest = size / 2;
        } else {
            return false;
        }
    }
    return t->bytes > 0 || adit_fail(err, ADIT_E_MEMORY,
                                     "not even 1 MiB is free; close other programs on this device");
}

static void note_fault(memory_test *t, uint64_t word, uint64_t actual)
{
    const fault found = {word * sizeof word, adit_pattern(word, t->key, t->flip), actual};
    t->wrong_bits |= found.expected ^ found.actual;
    for (size_t i = 0; i < t->fault_count; i++)
        if (t->faults[i].address == found.address)
            return;
    if (t->fault_count < ADIT_FAULTS_KEPT)
        t->faults[t->fault_count++] = found;
}

/* The kernel that fills takes the first four arguments of the one that scans. */
static bool run_on(memory_test *t, const piece *p, adit_kernel *kernel, uint32_t mask,
                   double *seconds, adit_error *err)
{
    const adit_arg args[] = {ADIT_BUFFER(p->buffer), ADIT_VALUE(p->first_word), ADIT_VALUE(t->key),
                             ADIT_VALUE(t->flip),    ADIT_BUFFER(t->result),    ADIT_VALUE(mask)};
    const adit_launch launch = {kernel, p->size / sizeof(adit_row), adit_probe_group_size(t->probe),
                                args, kernel == t->fill ? 4 : ADIT_COUNT(args)};
    return adit_queue_run(t->probe->dev, t->probe->queue, &launch, seconds, err);
}

static bool scan_piece(memory_test *t, const piece *p, order how, adit_error *err)
{
    const adit_probe *probe = t->probe;
    const uint32_t rows = (uint32_t)(p->size / sizeof(adit_row));
    adit_scan scan;
    double seconds;
    if (!adit_queue_fill(probe->dev, probe->queue, t->result, 0, sizeof scan, 0, err) ||
        !run_on(t, p, t->scan, how == AT_RANDOM ? rows - 1 : 0, &seconds, err) ||
        !adit_probe_read(probe, &scan, t->result, sizeof scan, err))
        return false;
    t->seconds[how] += seconds;
    t->bytes_read[how] += p->size;
    t->wrong[how] += scan.wrong;
    for (size_t i = 0; i < adit_min(scan.wrong, ADIT_FAULTS_KEPT); i++)
        note_fault(t, scan.faults[i].word, scan.faults[i].actual);
    return scan.tally == rows / ADIT_ROWS_A_TALLY ||
           adit_fail(err, ADIT_E_WRONG,
                     "a scan passed %u of its %u checkpoints, so the device does not run all that "
                     "it is given",
                     scan.tally, rows / ADIT_ROWS_A_TALLY);
}

/* A device that computes the pattern wrongly, but always in the same way, agrees with itself. */
static bool sample_piece(memory_test *t, const piece *p, adit_error *err)
{
    uint64_t words[SAMPLE_WORDS];
    const uint64_t offset = adit_mix(t->key ^ t->flip ^ p->first_word) % (p->size / sizeof words);
    if (!adit_queue_read(t->probe->dev, t->probe->queue, words, p->buffer, offset * sizeof words,
                         sizeof words, err) ||
        !adit_queue_finish(t->probe->dev, t->probe->queue, err))
        return false;
    for (size_t i = 0; i < SAMPLE_WORDS; i++) {
        const uint64_t word = p->first_word + offset * SAMPLE_WORDS + i;
        if (words[i] != adit_pattern(word, t->key, t->flip)) {
            t->wrong[BY_HOST]++;
            note_fault(t, word, words[i]);
        }
    }
    return true;
}

static bool run_pattern(memory_test *t, uint64_t flip, adit_error *err)
{
    t->flip = flip;
    for (size_t i = 0; i < t->piece_count; i++)
        if (!run_on(t, &t->pieces[i], t->fill, 0, NULL, err))
            return false;
    for (order how = IN_ORDER; how < ORDERS; how++)
        for (size_t i = 0; i < t->piece_count && t->wrong[how] < ENOUGH_WRONG_WORDS; i++)
            if (how == BY_HOST ? !sample_piece(t, &t->pieces[i], err)
                               : !scan_piece(t, &t->pieces[i], how, err))
                return false;
    return true;
}

static double bandwidth(const memory_test *t, order how)
{
    return (double)t->bytes_read[how] / t->seconds[how];
}

static json_t *order_json(const memory_test *t, order how)
{
    return json_pack("{s:o, s:I}", "bytes_per_second", adit_json_figure(bandwidth(t, how)),
                     "wrong_words", (json_int_t)t->wrong[how]);
}

static void report(const memory_test *t)
{
    json_t *faults = json_array();
    for (size_t i = 0; i < t->fault_count; i++) {
        const fault *f = &t->faults[i];
        json_array_append_new(
            faults, json_pack("{s:I, s:o, s:o, s:o}", "address", (json_int_t)f->address, "expected",
                              adit_json_word(f->expected), "actual", adit_json_word(f->actual),
                              "bits", adit_json_word(f->expected ^ f->actual)));
        fprintf(t->probe->detail,
                "    address 0x%010" PRIx64 ": wrote %016" PRIx64 ", read %016" PRIx64
                ", wrong bits %016" PRIx64 "\n",
                f->address, f->expected, f->actual, f->expected ^ f->actual);
    }
    json_object_update_new(t->probe->json,
                           json_pack("{s:I, s:o, s:o, s:o}", "bytes", (json_int_t)t->bytes,
                                     "in_order", order_json(t, IN_ORDER), "random",
                                     order_json(t, AT_RANDOM), "faults", faults));
}

static bool run(memory_test *t, adit_error *err)
{
    if (!allocate(t, err))
        return false;
    const bool completed = run_pattern(t, 0, err) && run_pattern(t, UINT64_MAX, err);
    report(t);
    if (t->fault_count > 0)
        return adit_fail(err, ADIT_E_WRONG,
                         "wrong words in %" PRIu64 " MiB: %" PRIu64 " read in order, %" PRIu64
                         " at random, %" PRIu64 " by the host; wrong bits %016" PRIx64,
                         t->bytes / ADIT_MIB, t->wrong[IN_ORDER], t->wrong[AT_RANDOM],
                         t->wrong[BY_HOST], t->wrong_bits);
    return completed &&
           adit_probe_pass(t->probe, "%" PRIu64 " of %" PRIu64 " MiB; %s in order, %s at random",
                           t->bytes / ADIT_MIB, t->probe->info->memory / ADIT_MIB,
                           adit_si(bandwidth(t, IN_ORDER), "B/s").text,
                           adit_si(bandwidth(t, AT_RANDOM), "B/s").text);
}

bool adit_check_memory(adit_probe *probe, adit_error *err)
{
    adit_device *dev = probe->dev;
    memory_test *t = adit_alloc(sizeof *t, err);
    if (!t)
        return false;
    t->probe = probe;
    t->key = adit_mix(probe->seed + 1);
    adit_program *program = adit_program_load(dev, &adit_rows_code, err);
    t->fill = program ? adit_program_kernel(dev, program, "fill_rows", err) : NULL;
    t->scan = t->fill ? adit_program_kernel(dev, program, "scan_rows", err) : NULL;
    t->result = t->scan ? adit_buffer_create(dev, sizeof(adit_scan), ADIT_ON_DEVICE, err) : NULL;
    const bool ok = t->result && run(t, err);

    for (size_t i = 0; i < t->piece_count; i++)
        adit_buffer_release(dev, t->pieces[i].buffer);
    adit_buffer_release(dev, t->result);
    adit_program_release(dev, program);
    free(t);
    return ok;
}
