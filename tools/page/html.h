/* Writes users' and programs' text into a web page, where it stays text. */
#ifndef MOBFUZZ_TOOLS_PAGE_HTML_H
#define MOBFUZZ_TOOLS_PAGE_HTML_H

#include <stddef.h>
#include <stdio.h>

/* Safe between tags and in a quoted attribute. What is neither printable UTF-8 nor a newline or a
 * tab becomes U+FFFD. */
void html_text(FILE *page, const char *text);

/* The text between a tag such as "td" and its end tag. */
void html_element(FILE *page, const char *tag, const char *text);

/* As an image within the page, in which no script can run. */
void html_svg(FILE *page, const char *description, const char *svg);

#endif
