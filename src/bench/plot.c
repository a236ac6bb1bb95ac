#include "bench/plot.h"

#include <math.h>

#include "base/text.h"
#include "device/sensors/sensors.h"

enum {
    HEIGHT = 8
};

static char throttle_mark(unsigned throttle)
{
    return (char)(throttle & ADIT_THROTTLE_HEAT       ? 'T'
                  : throttle & ADIT_THROTTLE_HARDWARE ? 'H'
                  : throttle & ADIT_THROTTLE_POWER    ? 'P'
                                                      : '-');
}

void adit_plot_add(adit_plot *plot, double rate, unsigned throttle)
{
    const size_t columns = adit_min(plot->windows, ADIT_PLOT_WIDTH);
    const size_t x = adit_min(plot->added++ * columns / plot->windows, columns - 1);
    plot->columns[x].lowest = x < plot->width ? fmin(plot->columns[x].lowest, rate) : rate;
    plot->columns[x].throttle |= throttle;
    plot->width = x + 1;
}

void adit_plot_print(const adit_plot *plot, const adit_trial *trial)
{
    double top = 0, bottom = INFINITY;
    unsigned throttle = 0;
    for (size_t x = 0; x < plot->width; x++) {
        top = fmax(top, plot->columns[x].lowest);
        bottom = fmin(bottom, plot->columns[x].lowest);
        throttle |= plot->columns[x].throttle;
    }
    if (plot->width < 2 || top <= 0)
        return;
    bottom = fmin(bottom, 0.93 * top); /* a steady card draws a flat top, not magnified noise */
    const double step = (top - bottom) / (HEIGHT - 1);
    const size_t stretch = adit_min(ADIT_PLOT_WIDTH / plot->width, 4);

    char line[ADIT_PLOT_WIDTH + 1] = "";
    for (int y = HEIGHT - 1; y >= 0; y--) {
        const double level = bottom + y * step;
        for (size_t x = 0; x < plot->width * stretch; x++)
            line[x] = plot->columns[x / stretch].lowest >= level - step / 2 ? '#' : ' ';
        const bool labelled = y == 0 || y == HEIGHT - 1;
        adit_trial_say(trial, "  %12s |%s", labelled ? adit_si(level, "H/s").text : "", line);
    }
    for (size_t x = 0; x < plot->width * stretch; x++)
        line[x] = throttle_mark(plot->columns[x / stretch].throttle);
    adit_trial_say(trial, "  %12s +%s", "", line);
    if (throttle)
        adit_trial_say(trial, "  %12s  clocks held down by: T temperature, P power, H hardware",
                       "");
}
