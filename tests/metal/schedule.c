/* In place of the real schedule: a table that the stand-in builds in a moment. */
#include "coins/ergo/search/schedule.h"

uint32_t adit_autolykos_rows(uint32_t height)
{
    (void)height;
    return 5003;
}
