adit_kernels(adit_app check_rows memory/rows.cl)

# PTX, so that the compiler under test is the driver's. barrier.c lists the same variants.
adit_kernels(adit_app fence_baseline barrier/barrier.cl PTX_ONLY MIN_ARCH 75 DEFINES THREADS=25 STRONG=1 LIMIT=33)
adit_kernels(adit_app barrier_baseline barrier/barrier.cl PTX_ONLY MIN_ARCH 75 DEFINES THREADS=25 STRONG=0 LIMIT=33)
adit_kernels(adit_app fence_limited barrier/barrier.cl PTX_ONLY MIN_ARCH 75 DEFINES THREADS=25 STRONG=1 LIMIT=32)
adit_kernels(adit_app barrier_limited barrier/barrier.cl PTX_ONLY MIN_ARCH 75 DEFINES THREADS=25 STRONG=0 LIMIT=32)
adit_kernels(adit_app fence_wide barrier/barrier.cl PTX_ONLY MIN_ARCH 75 DEFINES THREADS=125 STRONG=1 LIMIT=0)
adit_kernels(adit_app barrier_wide barrier/barrier.cl PTX_ONLY MIN_ARCH 75 DEFINES THREADS=125 STRONG=0 LIMIT=0)
