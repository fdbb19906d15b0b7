// Usage: loop_streams WAY. A persistent loop that reads its input through a stream.
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <string>

static std::string read_input(const std::string &way)
{
    std::string input;
    char bytes[64] = "";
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
    return input;
}

int main(int argc, char **argv)
{
    while (__AFL_LOOP(1000))
        if (read_input(argv[argc - 1]).compare(0, 3, "die") == 0)
            abort();
    return 0;
}
