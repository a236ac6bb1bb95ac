#include "search/algorithm.h"

#include <string.h>
#include <strings.h>

#include "coins/ergo/search/autolykos.h"
#include "coins/neptune/search/neptune.h"

static const adit_algorithm *const algorithms[] = {
    &adit_autolykos2,
    &adit_neptune,
};

const adit_algorithm *adit_algorithm_at(size_t i)
{
    return i < ADIT_COUNT(algorithms) ? algorithms[i] : NULL;
}

const adit_algorithm *adit_algorithm_find(const char *name)
{
    for (size_t i = 0; i < ADIT_COUNT(algorithms); i++)
        if (strcasecmp(name, algorithms[i]->name) == 0 ||
            strcasecmp(name, algorithms[i]->coin) == 0)
            return algorithms[i];
    return NULL;
}

const char *adit_algorithm_kernel(const adit_algorithm *algorithm, const adit_device_info *info,
                                  const char *name)
{
    const char *each;
    for (size_t i = 0; name && (each = algorithm->kernel_name(info, i)); i++)
        if (strcmp(each, name) == 0)
            return name;
    return NULL;
}
