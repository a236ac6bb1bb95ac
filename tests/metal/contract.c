/* metal_contract CASE: holds the Metal back end to device.h. It needs only the C library, so that
 * it can be built for Arm. Prints the error that the case is meant to end in, if any. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/discovery.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

enum {
    WORDS = 1000
};

static const char text[] =
    "typedef unsigned u32;\n"
    "typedef struct term { u32 count, add; } term;\n"
    "DEVICE void add_to(u32 words[1], const term *by) { words[0] += by->add + LOCAL_ID % 1; }\n"
    "KERNEL_OF(64) add(GLOBAL u32 *words, const term by, u32 factor)\n"
    "{\n"
    "    const u32 thread = GROUP_ID * GROUP_SIZE + LOCAL_ID;\n"
    "    if (thread >= by.count)\n"
    "        return;\n"
    "    u32 word[1] = {words[thread] * factor * TIMES};\n"
    "    add_to(word, &by);\n"
    "    words[thread] = word[0];\n"
    "}\n"
    "KERNEL pick(GLOBAL uint4 *to, TEXTURE from, u32 texel) { *to = read_texel(from, texel); }\n";

static adit_error err;
static adit_device *dev;
static adit_queue *queue;
static adit_program *program;
static adit_buffer *words;

static void check(bool holds, const char *what, int line)
{
    if (holds)
        return;
    printf("line %d: %s does not hold; the last error: %s\n", line, what, err.message);
    fflush(stdout);
    _Exit(1);
}

/* Each word becomes 6 * word + n. */
static bool add(uint32_t n, uint32_t group_size)
{
    const uint32_t by[2] = {WORDS, n}, factor = 2;
    const adit_arg args[] = {ADIT_BUFFER(words), ADIT_VALUE(by), ADIT_VALUE(factor)};
    const adit_launch launch = {adit_program_kernel(dev, program, "add", &err), WORDS, group_size,
                                args, ADIT_COUNT(args)};
    return launch.kernel && adit_queue_launch(dev, queue, &launch, &err);
}

/* More steps than a queue holds, and none may overtake another. */
static void keeps_order(void)
{
    uint32_t expected = 0x01010101, seen[WORDS];
    const uint32_t written = 77;
    CHECK(adit_queue_fill(dev, queue, words, 0, sizeof seen, 1, &err));
    for (uint32_t n = 0; n < 200; n++) {
        CHECK(add(n, 64));
        expected = 6 * expected + n;
    }
    CHECK(adit_queue_write(dev, queue, words, 8, &written, sizeof written, &err) && add(5, 32));
    CHECK(adit_queue_fill(dev, queue, words, 17, 2, 0xee, &err));
    CHECK(adit_queue_write(dev, queue, words, 21, "\x12", 1, &err));
    CHECK(adit_queue_read(dev, queue, seen, words, 0, sizeof seen, &err));
    expected = 6 * expected + 5;
    CHECK(seen[0] == expected && seen[WORDS - 1] == expected && seen[2] == 6 * written + 5);
    CHECK(seen[4] == ((expected & 0xff0000ff) | 0xeeee00));
    CHECK(seen[5] == ((expected & 0xffff00ff) | 0x1200));
}

static void fetches_in_turn(void)
{
    adit_buffer *mailbox = adit_buffer_create(dev, 64, ADIT_ON_HOST, &err);
    uint32_t *mail = adit_buffer_map(dev, mailbox, &err);
    CHECK(adit_queue_fill(dev, queue, words, 0, 8, 0, &err) && add(3, 64));
    CHECK(adit_queue_fetch(dev, queue, mail + 2, words, 8, &err) && add(4, 64));
    CHECK(adit_queue_fetch(dev, queue, mail + 4, words, 4, &err));
    CHECK(adit_queue_finish(dev, queue, &err));
    CHECK(mail[2] == 3 && mail[3] == 3 && mail[4] == 22);
    adit_buffer_release(dev, mailbox);
}

static void keeps_time(void)
{
    adit_marker *marks[3];
    for (size_t i = 0; i < 3; i++) {
        CHECK((marks[i] = adit_marker_create(dev, &err)) != NULL);
        CHECK(adit_queue_mark(dev, queue, marks[i], &err) && add(1, 64));
    }
    double first, second, both, none;
    CHECK(adit_queue_finish(dev, queue, &err));
    CHECK(adit_marker_seconds(dev, &first, marks[0], marks[1], &err) &&
          adit_marker_seconds(dev, &second, marks[1], marks[2], &err) &&
          adit_marker_seconds(dev, &both, marks[0], marks[2], &err) &&
          adit_marker_seconds(dev, &none, marks[1], marks[1], &err));
    CHECK(first > 0 && second > 0 && both > first && both > second && both < 3600 && none == 0);
    for (size_t i = 0; i < 3; i++)
        adit_marker_release(dev, marks[i]);
}

static void reads_textures(void)
{
    const uint32_t texel = 2, put[4] = {1, 2, 3, 4};
    uint32_t got[4];
    adit_buffer *texture = adit_texture_create(dev, words, 256, 48, &err);
    adit_buffer *to = adit_buffer_create(dev, sizeof got, ADIT_ON_DEVICE, &err);
    const adit_arg args[] = {ADIT_BUFFER(to), ADIT_BUFFER(texture), ADIT_VALUE(texel)};
    const adit_launch launch = {adit_program_kernel(dev, program, "pick", &err), 1, 1, args, 3};
    CHECK(texture && adit_queue_write(dev, queue, words, 288, put, sizeof put, &err));
    CHECK(adit_queue_launch(dev, queue, &launch, &err));
    CHECK(adit_queue_read(dev, queue, got, to, 0, sizeof got, &err));
    CHECK(memcmp(got, put, sizeof got) == 0);
    adit_buffer_release(dev, texture);
    adit_buffer_release(dev, to);
}

static void keeps_limits(void)
{
    const adit_device_info *info = adit_device_describe(dev);
    CHECK(!add(1, 65) && strstr(err.message, "groups of up to 64, not 65"));
    CHECK(!adit_program_kernel(dev, program, "absent", &err) && strstr(err.message, "absent"));
    CHECK(!adit_buffer_create(dev, info->largest_buffer + 1, ADIT_ON_DEVICE, &err));
    CHECK(err.code == ADIT_E_MEMORY && strstr(err.message, "largest"));

    adit_buffer *largest = adit_buffer_create(dev, info->largest_buffer, ADIT_ON_DEVICE, &err);
    const uint64_t left = adit_device_free_memory(dev);
    CHECK(largest && left > 0 && left < info->memory - info->largest_buffer);
    CHECK(!adit_buffer_create(dev, left + 1, ADIT_ON_HOST, &err) && err.code == ADIT_E_MEMORY);
    adit_buffer *rest = adit_buffer_create(dev, left, ADIT_ON_DEVICE, &err);
    CHECK(rest && add(1, 64) && adit_queue_finish(dev, queue, &err));
    adit_buffer_release(dev, rest);
    adit_buffer_release(dev, largest);
}

/* With METAL_FAULT=nil-buffer=1000000. */
static void outlives_nil(void)
{
    CHECK(!adit_buffer_create(dev, 1000000, ADIT_ON_DEVICE, &err) && err.code == ADIT_E_MEMORY);
    puts(err.message);
    keeps_order();
}

/* With METAL_FAULT=kill=2. The launches after it succeed, but nothing may be believed. */
static void notices_a_kill(void)
{
    uint32_t word;
    CHECK(!(add(1, 64) && add(2, 64) && add(3, 64) && adit_queue_finish(dev, queue, &err)));
    CHECK(!adit_queue_read(dev, queue, &word, words, 0, sizeof word, &err) && !add(4, 64));
    CHECK(err.code == ADIT_E_DEVICE);
    puts(err.message);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"sound", keeps_order},    {"sound", fetches_in_turn}, {"sound", keeps_time},
                 {"sound", reads_textures}, {"limits", keeps_limits},   {"nil", outlives_nil},
                 {"killed", notices_a_kill}};
    static adit_rig rig;
    static adit_device_list chosen;
    const adit_image image = {.name = "contract", .opencl = {text, sizeof text - 1}};
    CHECK(argc == 2 && adit_rig_choose(&chosen, &rig, "metal", 0, &err));
    CHECK((dev = adit_device_open(&chosen.at[0], &err)) &&
          (queue = adit_queue_create(dev, ADIT_PRIORITY_NORMAL, &err)) &&
          (words = adit_buffer_create(dev, sizeof(uint32_t) * WORDS, ADIT_ON_DEVICE, &err)) &&
          (program = adit_program_load(dev, &(adit_code){&image, "-DTIMES=3", NULL}, &err)));

    size_t ran = 0;
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        if (strcmp(cases[i].name, argv[1]) == 0) {
            cases[i].run();
            ran++;
        }
    }
    CHECK(ran > 0);
    adit_queue_release(dev, queue);
    adit_buffer_release(dev, words);
    adit_program_release(dev, program);
    adit_device_close(dev);
    return 0;
}
