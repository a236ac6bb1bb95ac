/* When restamping is safe, and which timestamps it may use. */
#ifndef ADIT_COINS_NEPTUNE_NODE_RESTAMP_H
#define ADIT_COINS_NEPTUNE_NODE_RESTAMP_H

#include "coins/neptune/node/work.h"

/* Whether adit's formulas, given the parent and the template's own timestamp, give back the
 * template's difficulty, cumulative work, paths and threshold. If not, `err` says which differs. */
bool adit_neptune_restamp_check(const adit_neptune_template *template,
                                const adit_neptune_header *parent, adit_error *err);

/* The latest timestamps that the network with this letter would take when its clock reads `now_ms`.
 * Their count is 0 if there is no room for a full set. */
adit_neptune_stamping adit_neptune_choose_stamps(const adit_neptune_template *template,
                                                 const adit_neptune_header *parent, char network,
                                                 uint64_t now_ms);

#endif
