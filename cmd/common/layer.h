/* What ctx-instr, ctx-retrieve and ctx-remember recall share: the request options, and the one
 * rule for standard input. */
#ifndef CTX_CMD_LAYER_H
#define CTX_CMD_LAYER_H

#include "common/command.h"

extern const Option request_options[];

/* Starts a stream or reads one, as the options say, and gives the request to work for. Its `task`
 * is NULL when neither has one, as under -n. */
bool layer_read_request(Run *run, Request *request, Error *err);

#endif
