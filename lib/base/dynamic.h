/* Loading a shared library on first use. libcurl and libpq each take longer to load than a whole
 * pipeline takes to run, so no program links them. */
#ifndef CTX_BASE_DYNAMIC_H
#define CTX_BASE_DYNAMIC_H

#include "base/error.h"

typedef struct {
    const char *name;
    void *pointer; /* the address of the function pointer to fill */
} DynamicSymbol;

/* The library stays loaded. `package` is what to install when it is missing. */
bool dynamic_load(const char *soname, const char *package, const DynamicSymbol *symbols,
                  size_t count, Error *err);

#endif
