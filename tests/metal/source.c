/* metal_source [OPTIONS]: prints what the back end would hand Metal for the kernels on its input.
 */
#include <stdio.h>
#include <stdlib.h>

#include "device/metal/source.h"

int main(int argc, char **argv)
{
    static char text[1 << 20];
    adit_error err;
    if (fread(text, 1, sizeof text - 1, stdin) == sizeof text - 1)
        return 2;
    char *source = adit_metal_source(text, argc > 1 ? argv[1] : NULL, false, &err);
    const bool ok = source && fputs(source, stdout) >= 0;
    free(source);
    return ok ? 0 : 1;
}
