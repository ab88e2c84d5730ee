/* What the commands that search for evidence share: how to rank, choose and trim it. */
#ifndef CTX_CMD_SEARCHING_H
#define CTX_CMD_SEARCHING_H

#include "common/command.h"
#include "evidence/search/options.h"

/* How much evidence, and from which documents. */
extern const Option search_options[];
/* One row each, for a group on source code. */
extern const Option symbol_options[], map_options[];
/* Those needed less often: indexing_options, ranking and the cache. */
extern const Option tuning_options[];

/* A search of `sources`, each [NAME=]SOURCE. Under `-k 0` it has none. */
bool search_from_options(SearchOptions *search, Strings sources, Error *err);

#endif
