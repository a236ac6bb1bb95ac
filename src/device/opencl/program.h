/* Programs and kernels. backend.h and device.h describe each entry. */
#ifndef ADIT_DEVICE_OPENCL_PROGRAM_H
#define ADIT_DEVICE_OPENCL_PROGRAM_H

#include "device/opencl/objects.h"

adit_program *adit_opencl_load_program(adit_device *dev, const adit_code *code, adit_error *err);
void adit_opencl_release_program(adit_device *dev, adit_program *handle);
adit_kernel *adit_opencl_find_kernel(adit_device *dev, adit_program *handle, const char *name,
                                     adit_error *err);
adit_program_facts adit_opencl_inspect_program(adit_device *dev, adit_program *handle);
adit_kernel_facts adit_opencl_inspect_kernel(adit_device *dev, adit_kernel *handle);

#endif
