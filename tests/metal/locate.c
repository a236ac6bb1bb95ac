/* In place of src/device/metal/locate.c: $METAL_STAND_IN is both libraries. */
#include <stdlib.h>

#include "device/metal/api.h"

adit_metal_libraries adit_metal_locate(void)
{
    return (adit_metal_libraries){getenv("METAL_STAND_IN"), getenv("METAL_STAND_IN")};
}
