/* One turmite on a flat array, by the method of `ant.c table`: a single look-up for each step.
 *
 *   cc -O3 turmite.c -o turmite && ./turmite square|hex|torus TABLE STEPS SIDE
 *
 * TABLE is in braces, with relative turns. A torus's SIDE is a power of two; any other must hold the whole walk.
 * Prints the count of non-zero cells.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int32_t offset; uint16_t row; uint8_t color; int8_t dx; } Entry;

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    const int hex = strcmp(argv[1], "hex") == 0, torus = strcmp(argv[1], "torus") == 0, ways = hex ? 6 : 4;
    const int64_t steps = atof(argv[3]), side = atol(argv[4]) + (torus ? 0 : 64);
    static const int DX[2][6] = {{0, 1, 0, -1}, {1, 1, 0, -1, -1, 0}}, DY[2][6] = {{1, 0, -1, 0}, {0, -1, -1, 0, 1, 1}};
    static const int CLOCKWISE[2][6] = {{0, 1, 2, 3}, {0, 5, 1, 4, 2, 3}}; /* for each bit of a turn's code */

    static int numbers[3 * 4096];
    int count = 0, colors = 0;
    for (char *at = argv[2]; *at;) {
        if (!colors && strncmp(at, "}}", 2) == 0) colors = count / 3;
        if (*at >= '0' && *at <= '9') numbers[count++] = strtol(at, &at, 10);
        else at++;
    }
    static Entry table[6 * 4096];
    for (int i = 0; i < count / 3; i++)
        for (int heading = 0; heading < ways; heading++) {
            int way = (heading + CLOCKWISE[hex][__builtin_ctz(numbers[3 * i + 1])]) % ways;
            int row = (numbers[3 * i + 2] * ways + way) * colors, dx = DX[hex][way], dy = DY[hex][way];
            table[(i / colors * ways + heading) * colors + i % colors] =
                (Entry){dy * side + (torus ? 0 : dx), row, numbers[3 * i], dx};
        }

    const uint64_t size = side * side;
    uint8_t *grid = calloc(size, 1);
    const Entry *row = table;
    if (torus) {
        for (uint64_t i = 0, x = 0, line = 0; i < (uint64_t)steps; i++) {
            const Entry *entry = row + grid[line + x];
            grid[line + x] = entry->color;
            x = (x + entry->dx) & (side - 1);
            line = (line + entry->offset) & (size - 1);
            row = table + entry->row;
        }
    } else {
        uint64_t at = side / 2 * side + side / 2;
        for (int64_t i = 0; i < steps && at < size; i++) {
            const Entry *entry = row + grid[at];
            grid[at] = entry->color;
            at += entry->offset;
            row = table + entry->row;
        }
        if (at >= size) return fputs("the turmite left the array\n", stderr), 1;
    }

    int64_t marked = 0;
    for (uint64_t i = 0; i < size; i++) marked += grid[i] != 0;
    printf("%lld\n", (long long)marked);
}
