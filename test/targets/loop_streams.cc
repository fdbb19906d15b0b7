// Usage: loop_streams [FILE] WAY. A persistent loop that reads its input through a stream.
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <string>
#include <sys/stat.h>
#include <unistd.h>

static FILE *own_stream;

// Once both entries are filled, no input makes a difference.
static void fill_cache(bool key)
{
    static volatile bool is_filled[2];
    if (!is_filled[key])
        for (volatile int step = 0; step < 1 + 20 * key; step = step + 1)
            is_filled[key] = true;
}

static std::string read_input(const std::string &way)
{
    std::string input;
    char bytes[64] = "";
    struct stat status;
    if (way == "getchar")
        for (int byte; (byte = getchar()) != EOF;)
            input += static_cast<char>(byte);
    if (way == "fread")
        input.assign(bytes, fread(bytes, 1, 3, stdin));
    if (way == "rewind" && fseek(stdin, 0, SEEK_SET) == 0 && fgets(bytes, sizeof bytes, stdin))
        input = bytes;
    if (way == "cin")
        for (char byte; std::cin.get(byte);)
            input += byte;
    if (way == "iterator")
        input.assign(std::istreambuf_iterator<char>(std::cin), {});
    if (way == "own" && fseek(own_stream, 0, SEEK_SET) == 0)
        for (const char *wanted = "die"; *wanted && getc(own_stream) == *wanted; wanted++)
            input += *wanted;
    if (way == "long-only" && fstat(STDIN_FILENO, &status) == 0 && status.st_size >= 3)
        input.assign(bytes, fread(bytes, 1, 3, stdin));
    if (way == "cache" && fread(bytes, 1, 3, stdin) > 0)
        fill_cache(bytes[0] == 'x');
    return input;
}

int main(int argc, char **argv)
{
    own_stream = argc > 2 ? fopen(argv[1], "rb") : fdopen(STDIN_FILENO, "rb");
    while (__AFL_LOOP(1000))
        if (read_input(argv[argc - 1]).compare(0, 3, "die") == 0)
            abort();
    return 0;
}
