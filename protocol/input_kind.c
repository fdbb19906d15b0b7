#include "protocol/input_kind.h"

#include <stddef.h>

const char *const input_kind_names[] = { "file", "socket", "argv", NULL };
