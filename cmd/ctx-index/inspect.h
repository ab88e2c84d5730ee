/* The ways of looking at an index, none of which changes it. */
#ifndef CTX_CMD_INDEX_INSPECT_H
#define CTX_CMD_INDEX_INSPECT_H

#include "common/indexing.h"

bool show_index(Run *run, const char *path, Error *err);

/* `update` has the sources that were named, which may have moved. */
bool check_index(Run *run, const char *path, const IndexUpdate *update, Error *err);

#endif
