/* Finds OpenCL's devices and asks them about themselves. */
#ifndef ADIT_DEVICE_OPENCL_QUERY_H
#define ADIT_DEVICE_OPENCL_QUERY_H

#include "device/device.h"
#include "device/opencl/api.h"

typedef struct adit_opencl_id {
    cl_platform_id platform;
    cl_device_id device;
} adit_opencl_id;

/* As adit_backend.discover, but leaves `backend` NULL. */
size_t adit_opencl_list(const adit_opencl_api *cl, adit_device_info *infos, size_t room,
                        adit_error *why);

bool adit_opencl_find(adit_opencl_id *id, const adit_opencl_api *cl, unsigned ordinal,
                      adit_error *err);

/* A property of any object. A number that cannot be had is 0, and such a text is empty. Texts are
 * trimmed, cleaned and cut to fit. */
uint64_t adit_opencl_number(cl_info_function *get, void *object, uint32_t what);
char *adit_opencl_text(char *text, size_t size, cl_info_function *get, void *object, uint32_t what);

bool adit_opencl_has_extension(const adit_opencl_api *cl, cl_device_id device, const char *name);

#endif
