#include "check/probe.h"

#include <inttypes.h>
#include <stdarg.h>

bool adit_probe_pass(adit_probe *probe, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(probe->summary, sizeof probe->summary, format, args);
    va_end(args);
    return true;
}

uint32_t adit_probe_group_size(const adit_probe *probe)
{
    uint32_t size = probe->info->is_host ? 4096 : 256;
    while (size > 1 && size > probe->info->max_group_size)
        size /= 2;
    return size;
}

bool adit_probe_read(const adit_probe *probe, void *to, const adit_buffer *buffer, size_t size,
                     adit_error *err)
{
    ++*probe->progress;
    return adit_queue_read(probe->dev, probe->queue, to, buffer, 0, size, err) &&
           adit_queue_finish(probe->dev, probe->queue, err);
}

json_t *adit_json_word(uint64_t word)
{
    return json_sprintf("0x%016" PRIx64, word);
}
