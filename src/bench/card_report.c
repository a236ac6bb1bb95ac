#include "bench/card_report.h"

#include <errno.h>
#include <string.h>

#include "device/sensors/sensors.h"
#include "os/host.h"
#include "report/json.h"

json_t *adit_card_report_begin(void)
{
    return json_pack("{s:i, s:s, s:I, s:[]}", "format", 1, "adit", ADIT_VERSION, "host_memory_gib",
                     (json_int_t)adit_div_up(adit_host_memory(), 1024 * ADIT_MIB), "benchmarks");
}

json_t *adit_card_facts(adit_device *dev)
{
    const adit_device_info *info = adit_device_describe(dev);
    const adit_device_facts facts = adit_device_inspect(dev);
    adit_sensors *sensors = adit_sensors_open(info);
    const adit_readings readings = adit_sensors_read(sensors);
    adit_sensors_close(sensors);
    return json_pack("{s:s, s:s, s:s, s:I, s:I, s:I, s:i, s:i, s:i, s:b, s:b, s:b, s:o}", "driver",
                     info->driver, "version", facts.version, "compiler", facts.compiler,
                     "memory_bytes", (json_int_t)info->memory, "free_bytes",
                     (json_int_t)adit_device_free_memory(dev), "largest_buffer_bytes",
                     (json_int_t)info->largest_buffer, "units", (int)info->units, "max_group_size",
                     (int)adit_min(info->max_group_size, INT32_MAX), "simd_width",
                     (int)facts.simd_width, "is_gpu", info->is_gpu, "unified_memory",
                     facts.unified_memory, "drives_display", readings.drives_display, "memory_hz",
                     adit_json_figure(readings.memory_hz));
}

/* A failure's message may name a bus address or a file, so the report only says that there was one.
 */
void adit_card_report_add(json_t *report, const json_t *benchmark)
{
    json_t *copy = json_deep_copy(benchmark), *device;
    size_t i;
    json_array_foreach(json_object_get(copy, "devices"), i, device)
        json_object_set_new(device, "failed", json_boolean(json_object_del(device, "error") == 0));
    json_array_append_new(json_object_get(report, "benchmarks"), copy);
}

bool adit_card_report_write(json_t *report, const char *path, adit_error *err)
{
    const bool ok =
        json_dump_file(report, path, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 ||
        adit_fail(err, ADIT_E_SYSTEM, "cannot write the report to %s: %s", path, strerror(errno));
    json_decref(report);
    return ok;
}
