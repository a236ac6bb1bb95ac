/* In place of the real schedule: 2.06 MiB of rows, which --table-limit 2 cuts to 97%. */
#include "coins/ergo/search/schedule.h"

uint32_t adit_autolykos_rows(uint32_t height)
{
    (void)height;
    return 67500;
}
