#include "base/dynamic.h"

#include <dlfcn.h>
#include <string.h>

bool dynamic_load(const char *soname, const char *package, const DynamicSymbol *symbols,
                  size_t count, Error *err)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    void *address = library;
    for (size_t i = 0; address && i < count; i++) {
        address = dlsym(library, symbols[i].name);
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return address ||
           FAIL(err, STATUS_FAILED, "no_library", "%s; install the package %s", dlerror(), package);
}
