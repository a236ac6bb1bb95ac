/* Shares a GPU between two pipelines. The second gets 32 threads a unit for each step of a
 * *balance*, and the first what is left. How much the first can spare depends on the card, so
 * unless the owner names a balance, it is tuned as the two mine. */
#ifndef ADIT_SEARCH_SHARING_H
#define ADIT_SEARCH_SHARING_H

#include "search/pipeline.h"
#include "search/tuner.h"

enum {
    ADIT_USUAL_BALANCE = 4 /* where the tuning starts, and where none can be done */
};

/* Set the first members and leave the rest zero. */
typedef struct adit_sharing {
    adit_pipeline *first, *second;
    unsigned wanted; /* the owner's balance, or 0 */

    unsigned balance; /* in force */
    bool settling;    /* it may yet change */

    adit_tuner tuner;
    adit_totals marks[2]; /* the pipelines' totals when the present timing began */
    unsigned announced;   /* the last balance that the log was told */
} adit_sharing;

/* Gives a pipeline the first coin's threads. */
void adit_share_as_first(adit_pipeline *pipeline, unsigned balance);

/* Call this before launching, whenever both pipelines are ready. `first` is the first coin's tuner,
 * or NULL. `disturbed` says that something else bears on the rates, so nothing is timed. */
void adit_sharing_step(adit_sharing *s, const adit_tuner *first, bool disturbed);

#endif
