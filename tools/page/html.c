#include "tools/page/html.h"

#include <string.h>

#include "base/utf8.h"

void html_text(FILE *page, const char *text)
{
    while (*text) {
        uint32_t code_point;
        size_t length = utf8_printable_length(text, &code_point);
        if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else if (length > 0 || *text == '\n' || *text == '\t')
            fwrite(text, 1, length ? length : 1, page);
        else
            fputs("&#xfffd;", page);
        text += length ? length : 1;
    }
}

void html_element(FILE *page, const char *tag, const char *text)
{
    fprintf(page, "<%s>", tag);
    html_text(page, text);
    fprintf(page, "</%s>", tag);
}

void html_svg(FILE *page, const char *description, const char *svg)
{
    fputs("<figure><img alt=\"", page);
    html_text(page, description);
    fputs("\" src=\"data:image/svg+xml,", page);
    for (const unsigned char *byte = (const unsigned char *)svg; *byte; byte++) {
        if (*byte < ' ' || *byte > '~' || strchr("\"#%&<>", *byte))
            fprintf(page, "%%%02x", *byte);
        else
            fputc(*byte, page);
    }
    fputs("\"></figure>\n", page);
}
