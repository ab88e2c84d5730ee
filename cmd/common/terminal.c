#include "common/terminal.h"

#include <unistd.h>

void terminal_add(Buf *out, const char *text)
{
    if (!isatty(STDOUT_FILENO)) {
        buf_add(out, text);
        return;
    }
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool c1 = *c == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f;
        if (*c == '\r')
            continue;
        if (c1 || *c == 0x7f || (*c < ' ' && *c != '\n' && *c != '\t'))
            buf_add(out, "\uFFFD");
        else
            buf_add_char(out, (char)*c);
        c += c1;
    }
}

void terminal_add_answer(Buf *out, const char *text)
{
    if (!text || !*text)
        return;
    terminal_add(out, text);
    if (!str_ends(text, "\n"))
        buf_add_char(out, '\n');
}
