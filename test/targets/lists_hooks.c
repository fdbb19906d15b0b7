/* Appends to the file "hooks" each place where a shared library's code has a jump that its file
 * lacks, as objdump would name it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define JUMP       0xe9
#define JUMP_BYTES 5

static int list_hooks(struct dl_phdr_info *object, size_t size, void *list)
{
    (void)size;
    int file = open(object->dlpi_name, O_RDONLY);
    for (int i = 0; file >= 0 && i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        const unsigned char *code = (const unsigned char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        unsigned char *stored = malloc(segment->p_filesz);
        ssize_t count = pread(file, stored, segment->p_filesz, (off_t)segment->p_offset);
        for (ssize_t at = 0; at < count; at++) {
            if (code[at] == JUMP && stored[at] != JUMP) {
                fprintf(list, "%s %lx:\n", object->dlpi_name, segment->p_vaddr + at);
                at += JUMP_BYTES - 1;
            }
        }
        free(stored);
    }
    return 0;
}

int main(void)
{
    return dl_iterate_phdr(list_hooks, fopen("hooks", "a"));
}
