/* Epstein and Axtell's Sugarscape, with replacement: 4,000 foragers on a 200 by 200 torus.
 *
 *   Its argument is the number of steps.
 *
 * In random order, a forager looks along four rays, goes to the nearest of the richest vacant cells, and eats.
 * Prints the mean wealth and the deaths a tick over the last half of the run.
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

enum { SIDE = 200, FORAGERS = 4000 };
typedef struct { int x, y, vision, metabolism, wealth, years_left; } Forager;

static const int dx[4] = {0, 1, 0, -1}, dy[4] = {1, 0, -1, 0};
static Forager foragers[FORAGERS], *order[FORAGERS];
static uint8_t sugar[SIDE][SIDE], capacity[SIDE][SIDE];
static bool taken[SIDE][SIDE];

static inline int wrap(int n) { return n < 0 ? n + SIDE : n >= SIDE ? n - SIDE : n; }

static void shuffle(void) {
    for (int i = FORAGERS - 1; i > 0; i--) {
        const int j = below(i + 1);
        Forager *held = order[i];
        order[i] = order[j];
        order[j] = held;
    }
}

static Forager newborn(void) {
    int x, y;
    do {
        x = below(SIDE);
        y = below(SIDE);
    } while (taken[y][x]);
    taken[y][x] = true;
    return (Forager){x, y, 1 + below(6), 1 + below(4), 5 + below(21), 60 + below(41)};
}

static void go_to_sugar(Forager *forager) {
    /* Cells are seen nearest first, so only one at the same distance can tie with the best. */
    int most = sugar[forager->y][forager->x], nearest = 0, ways[4] = {0}, ties = 1;
    for (int n = 1; n <= forager->vision; n++)
        for (int way = 0; way < 4; way++) {
            const int x = wrap(forager->x + n * dx[way]), y = wrap(forager->y + n * dy[way]);
            if (sugar[y][x] < most || taken[y][x]) continue;
            if (sugar[y][x] > most) {
                most = sugar[y][x];
                nearest = n;
                ties = 0;
            }
            if (n == nearest) ways[ties++] = way;
        }
    const int way = ways[below(ties)];
    taken[forager->y][forager->x] = false;
    forager->x = wrap(forager->x + nearest * dx[way]);
    forager->y = wrap(forager->y + nearest * dy[way]);
    taken[forager->y][forager->x] = true;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const int across = x % 40 - 20, up = y % 40 - 20;  /* a round hill in each square of 40 by 40 */
            sugar[y][x] = capacity[y][x] = fmax(4 - floor(sqrt(across * across + up * up) / 6), 0);
        }
    for (int i = 0; i < FORAGERS; i++) {
        order[i] = &foragers[i];
        foragers[i] = newborn();
    }

    long wealth_seen = 0, deaths = 0;
    for (long tick = 0; tick < steps; tick++) {
        const bool counting = tick >= steps / 2;
        if (counting)
            for (int i = 0; i < FORAGERS; i++) wealth_seen += foragers[i].wealth;
        shuffle();
        for (int i = 0; i < FORAGERS; i++) {
            Forager *forager = order[i];
            go_to_sugar(forager);
            const int x = forager->x, y = forager->y;
            forager->wealth += sugar[y][x] - forager->metabolism;
            sugar[y][x] = 0;
            if (--forager->years_left == 0 || forager->wealth <= 0) {
                deaths += counting;
                *forager = newborn();
                taken[y][x] = false;
            }
        }
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) sugar[y][x] += sugar[y][x] < capacity[y][x];
    }

    const double samples = steps - steps / 2;
    printf("%.3f %.3f\n", wealth_seen / (FORAGERS * samples), deaths / samples);
}
