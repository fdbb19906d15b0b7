"""Prints a C program with random control flow. It prints the numbers of the MARK lines that ran."""

import random
import sys

HEAD = """#include <stdio.h>
static volatile char ran[10000];
static volatile unsigned char in[] = "0123456789abcdef";
#define MARK ran[__LINE__] = __LINE__ % 100 + 1; __asm__ volatile("" : : "i"(__LINE__));"""
TAIL = """int main(void) {
f0(); f1(); f2(); f3();
for (int line = 0; line < 10000; line++) if (ran[line]) printf("%d\\n", line);
}"""


def block(rng: random.Random, depth: int, callees: int) -> list[str]:
    lines = []
    for _ in range(rng.randint(1, 3)):
        byte = f"in[{rng.randrange(16)}]"
        test = f"{byte} & {1 << rng.randrange(4)}"
        shapes = [
            [f"if ({test}) {{", "", "}"],
            [f"if ({test} && in[{rng.randrange(16)}] & 1) {{", "", "} else {", "", "}"],
            [f"for (int i = 0; i < {byte} % 3; i++) {{", "", "}"],
            [f"switch ({byte} % 4) {{ case 0:", "", "case 1:", "", "break; case 2:", "", "}"],
            [f"if ({test}) {{", "", "return; }"],
            [f"f{rng.randrange(callees)}();"] if callees else [],
        ]
        lines.append("MARK")
        for line in rng.choice(shapes) if depth else []:
            lines += [line] if line else block(rng, depth - 1, callees)
    return lines


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    print(HEAD)
    for number in range(4):
        print(f"static void f{number}(void) {{", *block(rng, 3, number), "}", sep="\n")
    print(TAIL)


main()
