/* Noticing text that speaks to the model. This is a signal: the packer's fencing is the defence. */
#ifndef CTX_TEXT_INJECTION_H
#define CTX_TEXT_INJECTION_H

#include "base/str.h"

/* The name of the first sign of a prompt injection in valid UTF-8 `text`, or NULL. */
const char *injection_sign(Span text);

#endif
