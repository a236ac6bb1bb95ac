#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/console.h"

/* Two cards and a CPU; the first pool is down, and the second coin has had no work yet. */
static int set_up(void **state)
{
    adit_snapshot *s = calloc(1, sizeof *s);
    *state = s;
    if (!s)
        return 1;
    const adit_tally nothing = {.rate = NAN, .mean_rate = NAN, .pool_rate = NAN};
    *s = (adit_snapshot){.uptime = 8040, .coin_count = 1, .device_count = 3};
    s->coins[0] = (adit_coin_snapshot){.algorithm = "autolykos2",
                                       .has_work = true,
                                       .height = 1945600,
                                       .difficulty = 4e9,
                                       .total = {421.2e6, 420e6, 423.3e6, .verified = 400,
                                                 .shares = {394, 1, 2, 3}, .hardware_errors = 5},
                                       .source_count = 2,
                                       .sources = {{.name = "127.0.0.1:1"},
                                                   {.name = "127.0.0.1:2",
                                                    .tls = true,
                                                    .connected = true,
                                                    .active = true,
                                                    .latency = 0.031}}};
    s->coins[1] =
        (adit_coin_snapshot){.algorithm = "neptune",
                             .difficulty = NAN,
                             .total = nothing,
                             .source_count = 1,
                             .sources = {{.name = "127.0.0.1:9797", .state = "no\033 template"}}};
    s->devices[0] = (adit_device_snapshot){
        .info = {.pci = {true, .bus = 1}, .name = "NVIDIA GeForce RTX 4070 Ti SUPER"},
        .state = ADIT_MINING,
        .readings = {.core_celsius = 58, .memory_celsius = 84, .fan = 0.62, .watts = 131},
        .tally = {{.rate = 170.2e6, .pool_rate = 166.9e6, .shares = {154, 1, 2}}, nothing}};
    s->devices[1] = (adit_device_snapshot){
        .info = {.index = 1, .pci = {true, .bus = 10}, .name = "A card with a very long name"},
        .state = ADIT_BUILDING,
        .progress = 0.4,
        .readings = adit_no_readings(),
        .tally = {{.rate = 251e6, .pool_rate = 256.4e6, .shares = {240}, .hardware_errors = 5},
                  nothing}};
    s->devices[2] = (adit_device_snapshot){.info = {.index = 2, .name = "CPU"},
                                           .readings = adit_no_readings(),
                                           .tally = {nothing, nothing}};
    return 0;
}

static int tear_down(void **state)
{
    free(*state);
    return 0;
}

static const char *printed(void (*print)(adit_log *, const adit_snapshot *), const adit_snapshot *s)
{
    static char text[4096];
    FILE *file = tmpfile();
    adit_error err;
    adit_log *log = adit_log_open(&(adit_log_options){.fd = fileno(file)}, &err);
    print(log, s);
    adit_log_close(log);
    const ssize_t size = pread(fileno(file), text, sizeof text - 1, 0);
    fclose(file);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

/* clang-format off */
static void the_table_shows_dashes_for_what_is_unknown(void **state)
{
    assert_string_equal(printed(adit_console_table, *state),
"autolykos2  127.0.0.1:2 (TLS, fallback, 31 ms)  height 1945600  difficulty 4.000 G  up 2h14m\n"
" # PCI     Name                     Rate       Pool    Acc Stale  Rej  HW Core  Mem  Fan     W     H/J\n"
" 0 01:00.0 RTX 4070 Ti SUPER  170.2 MH/s 166.9 MH/s    154     1    2   0  58C  84C  62%   131 1.299 M\n"
" 1 0a:00.0 A card with a very 251.0 MH/s 256.4 MH/s    240     0    0   5    -    -    -     -       -  building 40%\n"
" 2 -       CPU                         -          -      0     0    0   0    -    -    -     -       -  starting\n"
"Total                         421.2 MH/s 423.3 MH/s    394     1    2   5                  131 1.299 M\n");
}
/* clang-format on */

static void two_coins_have_a_table_each_and_no_efficiency(void **state)
{
    adit_snapshot *s = *state;
    s->coin_count = 2;
    const char *text = printed(adit_console_table, s);
    assert_non_null(
        strstr(text, "\nneptune  127.0.0.1:9797 (no? template)  height -  difficulty -  up"));
    assert_null(strstr(text, "1.299"));
}

static void the_totals_keep_every_count_apart(void **state)
{
    assert_string_equal(printed(adit_console_totals, *state) + strlen("2000-01-01 00:00:00 "),
                        "total autolykos2: 420.0 MH/s (pool 423.3 MH/s), verified 400, accepted "
                        "394, stale 1, rejected 2, unanswered 3, hardware errors 5\n");
}

static void found_blocks_are_counted_in_both(void **state)
{
    adit_snapshot *s = *state;
    memcpy(s->coins[0].blocks, (uint64_t[]){4, 2, 1}, sizeof s->coins[0].blocks);
    assert_non_null(
        strstr(printed(adit_console_table, s), "\nBlocks found 4, confirmed 2, orphaned 1\n"));
    assert_non_null(strstr(printed(adit_console_totals, s),
                           "hardware errors 5; blocks found 4, confirmed 2, orphaned 1\n"));
}

int main(void)
{
#define CONSOLE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        CONSOLE_TEST(the_table_shows_dashes_for_what_is_unknown),
        CONSOLE_TEST(two_coins_have_a_table_each_and_no_efficiency),
        CONSOLE_TEST(the_totals_keep_every_count_apart),
        CONSOLE_TEST(found_blocks_are_counted_in_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
