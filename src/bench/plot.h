/* A small terminal plot of the rate over time, with throttling marked beneath. */
#ifndef ADIT_BENCH_PLOT_H
#define ADIT_BENCH_PLOT_H

#include "bench/subject.h"

enum {
    ADIT_PLOT_WIDTH = 60
};

/* Start with `windows`, the number of points to come, set and the rest zero. */
typedef struct adit_plot {
    size_t windows, added;
    struct {
        double lowest; /* of the windows that share the column, so that no dip is averaged away */
        unsigned throttle;
    } columns[ADIT_PLOT_WIDTH];
    size_t width;
} adit_plot;

/* `throttle` holds adit_throttle bits. */
void adit_plot_add(adit_plot *plot, double rate, unsigned throttle);
void adit_plot_print(const adit_plot *plot, const adit_trial *trial);

#endif
