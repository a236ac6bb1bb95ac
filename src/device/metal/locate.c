/* In a file of its own, so that the tests can link another that names their stand-in. */
#include "device/metal/api.h"
#include "os/host.h"

adit_metal_libraries adit_metal_locate(void)
{
    return (adit_metal_libraries){adit_host.objc, adit_host.metal};
}
