/* A persistent loop that indexes a new array and a vector by the first byte of its input. */
#include <cstdio>
#include <memory>
#include <vector>

static volatile size_t size = 256;
static char *volatile sink;

int main(int, char **argv)
{
    while (__AFL_LOOP(1000)) {
        std::FILE *file = std::fopen(argv[1], "rb");
        unsigned char index = static_cast<unsigned char>(std::fgetc(file));
        std::fclose(file);

        std::unique_ptr<char[]> array(new char[size]);
        std::vector<char> vector(size);
        sink = array.get();
        sink[index] = 1;
        sink = vector.data();
        sink[index] = 1;
    }
}
