# One kernel an image, so that OpenCL compiles only those that a device uses.
adit_kernels(adit_core autolykos_build kernels/build.cl DEFINES ARITHMETIC_BOUND=1)
adit_kernels(adit_core autolykos_search kernels/search.cl)
adit_kernels(adit_core autolykos_compact kernels/compact.cu CUDA_ONLY)
adit_kernels(adit_core autolykos_sift kernels/sift.cl DEFINES ARITHMETIC_BOUND=1)
adit_kernels(adit_core autolykos_sift_packed kernels/sift.cl DEFINES ARITHMETIC_BOUND=1 PACKED=1)
adit_kernels(adit_core autolykos_bare kernels/bare.cl DEFINES ARITHMETIC_BOUND=1)
