#include "search/algorithm.h"

#include <string.h>

const char *adit_algorithm_kernel(const adit_algorithm *algorithm, const adit_device_info *info,
                                  const char *name)
{
    const char *each;
    for (size_t i = 0; name && (each = algorithm->kernel_name(info, i)); i++)
        if (strcmp(each, name) == 0)
            return name;
    return NULL;
}
