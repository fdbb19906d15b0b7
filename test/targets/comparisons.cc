/* Comparisons by the C++ library, and of floating-point numbers. The argument numbers a puzzle, and
 * the program aborts if its standard input solves that one. Without it, it lists their names. */
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unistd.h>
#include <unordered_map>
#include <unordered_set>
#include <vector>

using Text = const std::string &;

/* What stands between "key=" and ";", so that only a word of the right length can match. */
static std::string_view word(Text input)
{
    std::string_view rest = std::string_view(input).substr(std::min<size_t>(4, input.size()));
    return rest.substr(0, rest.find(';'));
}

static std::string copy(Text input)
{
    return std::string(word(input));
}

/* Too many keys for a hash table to go through one by one. */
template <typename Map> static Map numbered_keys()
{
    Map map;
    for (unsigned i = 0; i < 60; i++)
        map["header-" + std::to_string(i * 2654435761u)] = i;
    return map;
}

template <typename Map> static bool finds_one_key(Text input)
{
    static const Map map = numbered_keys<Map>();
    auto found = map.find(copy(input));
    return found != map.end() && found->second == 37;
}

template <typename Number> static Number field(Text input, bool big_endian = false)
{
    char bytes[sizeof(Number)] = {};
    input.copy(bytes, sizeof bytes, std::min<size_t>(4, input.size()));
    if (big_endian)
        std::reverse(bytes, bytes + sizeof bytes);
    Number number;
    memcpy(&number, bytes, sizeof number);
    /* Or the optimiser might compare the bits as an integer. */
    return *static_cast<volatile Number *>(&number);
}

template <typename Number> static bool is_between(Number number, double low, double high)
{
    return number > low && number < high;
}

/* NOLINTBEGIN(cert-err58-cpp): a throw here would fail the test. */
static const std::string keyword = "Transfer-Encoding-Of-Sorts";
static const std::vector<uint8_t> magic = { 0x89, 'M', 0, 'B', 0xfe, 13, 10, 26, 0, 7, 99, 1, 2 };
static const std::set<std::string> methods = { "PROPPATCH", "MKCALENDAR", "UNSUBSCRIBE" };
static const std::unordered_set<std::string_view> views = { "PROPPATCH", "MKCALENDAR" };

static volatile double limit = 6.02214076e23;

static const struct {
    const char *name;
    bool (*is_solved)(Text);
} puzzles[] = {
    /* clang-format off */
    { "literal", [](Text in) { return copy(in) == "Content-Length"; } },
    { "strings", [](Text in) { return copy(in) == keyword; } },
    { "compare", [](Text in) { return keyword.compare(copy(in)) == 0; } },
    { "part", [](Text in) { return in.size() > 6 && in.compare(6, 9, "multipart") == 0; } },
    { "find", [](Text in) { return in.find("boundary=") != std::string::npos; } },
    { "rfind", [](Text in) { return copy(in).rfind("https://", 0) == 0; } },
    { "view", [](Text in) { return word(in) == "Content-Length"; } },
    { "view-compare", [](Text in) { return word(in).compare("Content-Length") == 0; } },
    { "view-find", [](Text in) { return word(in).find("boundary=") != std::string::npos; } },
#if __cplusplus >= 202002L
    { "starts", [](Text in) { return copy(in).starts_with("Content-Length"); } },
    { "ends", [](Text in) { return word(in).ends_with("Content-Length"); } },
#endif
    { "map", finds_one_key<std::map<std::string, unsigned>> },
    { "hash-map", finds_one_key<std::unordered_map<std::string, unsigned>> },
    { "set", [](Text in) { return methods.count(copy(in)) > 0; } },
    { "view-set", [](Text in) { return views.count(word(in)) > 0; } },
    { "vector", [](Text in) { return std::vector<uint8_t>(word(in).begin(), word(in).end()) == magic; } },
    { "equal", [](Text in) { return std::equal(in.begin(), in.end(), keyword.begin(), keyword.end()); } },
    { "search", [](Text in) { return std::search(in.begin(), in.end(), keyword.begin(), keyword.end()) != in.end(); } },

    { "float", [](Text in) { return field<float>(in) == 273.15f; } },
    { "double", [](Text in) { return field<double>(in, true) == 2.718281828459045; } },
    { "variable", [](Text in) { return field<double>(in) == limit; } },
    { "narrowed", [](Text in) { return static_cast<float>(field<double>(in, true)) == 273.15f; } },
    { "float-range", [](Text in) { return is_between(field<float>(in, true), 273.15, 273.1501); } },
    { "double-range", [](Text in) { return is_between(field<double>(in), -1.2345679, -1.2345678); } },
    { "tolerance", [](Text in) { return std::fabs(field<double>(in) - 9.80665) < 1e-9; } },
    { "text", [](Text in) { return strtod(copy(in).c_str(), nullptr) == -2.718281828459045; } },
    { "text-range", [](Text in) { return is_between(strtof(copy(in).c_str(), nullptr), 273.15, 273.1501); } },
    /* clang-format on */
};
/* NOLINTEND(cert-err58-cpp) */

int main(int argc, char **argv)
{
    if (argc < 2) {
        for (const auto &puzzle : puzzles)
            puts(puzzle.name);
        return 0;
    }
    char bytes[256];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size > 0 && puzzles[strtoul(argv[1], nullptr, 10)].is_solved(std::string(bytes, size)))
        abort();
    return 0;
}
