#include "support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/plot.h"
#include "device/sensors/sensors.h"

static void print_to(char *text, size_t size, const adit_plot *plot)
{
    FILE *file = tmpfile();
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    adit_plot_print(plot, &(adit_trial){.settings = &(adit_bench_settings){0}});
    dup2(saved, STDOUT_FILENO);
    close(saved);
    rewind(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static void throttling_shows_as_a_dip_with_its_cause(void **state)
{
    (void)state;
    adit_plot plot = {.windows = 4};
    adit_plot_add(&plot, 100e6, 0);
    adit_plot_add(&plot, 100e6, ADIT_THROTTLE_POWER);
    adit_plot_add(&plot, 60e6, ADIT_THROTTLE_POWER | ADIT_THROTTLE_HEAT);
    adit_plot_add(&plot, 100e6, 0);
    char text[2048];
    print_to(text, sizeof text, &plot);
    assert_non_null(strstr(text, "100.0 MH/s |########    ####\n"));
    assert_non_null(strstr(text, "60.00 MH/s |################\n"));
    assert_non_null(strstr(text, " +----PPPPTTTT----\n"));
}

static void one_bad_window_in_thousands_is_not_averaged_away(void **state)
{
    (void)state;
    adit_plot plot = {.windows = 6000};
    for (size_t i = 0; i < plot.windows; i++)
        adit_plot_add(&plot, i == 150 ? 5 : 10, 0);
    assert_int_equal(plot.width, ADIT_PLOT_WIDTH);
    char text[2048];
    print_to(text, sizeof text, &plot);
    assert_non_null(strstr(text, "10.00 H/s |# ####"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(throttling_shows_as_a_dip_with_its_cause),
        cmocka_unit_test(one_bad_window_in_thousands_is_not_averaged_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
