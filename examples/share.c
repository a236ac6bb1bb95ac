/* Checks one Stratum share of Ergo, as a pool would.
 *
 *     cc share.c $(pkg-config --cflags --libs adit) -o share
 *     ./share HEIGHT MSG PREFIX NONCE SHARE_DIFFICULTY NETWORK_DIFFICULTY
 *
 * HEIGHT and MSG are those of the job's mining.notify, PREFIX is the extranonce that the miner was
 * given, and NONCE is the last parameter of its mining.submit. A pool must also refuse a share of a
 * stale job, and a nonce that it has seen before, in either case of its letters. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <adit/autolykos2.h>

static bool read_hex(uint8_t *bytes, size_t size, const char *text)
{
    if (strlen(text) != 2 * size || strspn(text, "0123456789abcdefABCDEF") != 2 * size)
        return false;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

static bool read_height(uint32_t *height, const char *text)
{
    char *end;
    const unsigned long long number = strtoull(text, &end, 10);
    *height = (uint32_t)number;
    return end > text && !*end && number <= UINT32_MAX;
}

static bool read_target(uint8_t target[32], const char *difficulty)
{
    char *end;
    return adit_autolykos2_target(target, strtod(difficulty, &end)) && !*end;
}

static int reject(const char *why)
{
    printf("rejected: %s\n", why);
    return 1;
}

int main(int argc, char **argv)
{
    uint32_t height;
    uint8_t msg[32], prefix[8], nonce[8], share_target[32], block_target[32], hit[32];
    const size_t prefix_size = argc == 7 ? strlen(argv[3]) / 2 : 0;
    if (argc != 7 || !read_height(&height, argv[1]) || !read_hex(msg, sizeof msg, argv[2]) ||
        prefix_size > sizeof prefix || !read_hex(prefix, prefix_size, argv[3]) ||
        !read_target(share_target, argv[5]) || !read_target(block_target, argv[6])) {
        fputs("usage: share HEIGHT MSG PREFIX NONCE SHARE_DIFFICULTY NETWORK_DIFFICULTY\n", stderr);
        return 2;
    }
    if (!read_hex(nonce, sizeof nonce, argv[4]))
        return reject("the nonce is not 16 hex digits");
    if (memcmp(nonce, prefix, prefix_size) != 0)
        return reject("the nonce lacks the miner's prefix");

    adit_autolykos2_hit(hit, height, msg, nonce);
    const bool is_block = memcmp(hit, block_target, sizeof hit) < 0;
    if (!is_block && memcmp(hit, share_target, sizeof hit) >= 0)
        return reject("low difficulty");
    printf("%s of difficulty %.6g\n", is_block ? "block" : "share",
           adit_autolykos2_difficulty(hit));
    return 0;
}
