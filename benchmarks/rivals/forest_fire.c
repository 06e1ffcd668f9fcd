/* The Drossel-Schwabl forest fire on a 256 by 256 torus.
 *
 *   Its argument is the number of steps.
 *
 * Trees grow, lightning strikes, and fire spreads to the trees beside it.
 * Prints the shares of cells with a tree and on fire, sampled every 20 ticks over the last half of the run.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

enum { SIDE = 256 };
enum { BARE, TREE, FIRE };
typedef uint8_t Land[SIDE + 2][SIDE + 2];  /* with a border, which holds a copy of the far side */

static const double GROWTH = 0.02, LIGHTNING = 0.0001;
static Land lands[2];

static void step(Land land, Land next) {
    for (int i = 1; i <= SIDE; i++) {
        land[i][0] = land[i][SIDE];
        land[i][SIDE + 1] = land[i][1];
        land[0][i] = land[SIDE][i];
        land[SIDE + 1][i] = land[1][i];
    }
    /* Each state gives way to the next with some probability. A table spares a branch that cannot be predicted. */
    static const double odds[3][2] = {[BARE] = {GROWTH, GROWTH}, [TREE] = {LIGHTNING, 1}, [FIRE] = {1, 1}};
    static const uint8_t after[3][2] = {[BARE] = {BARE, TREE}, [TREE] = {TREE, FIRE}, [FIRE] = {FIRE, BARE}};
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) {
            const bool near_fire = (land[y + 1][x] | land[y][x + 1] | land[y - 1][x] | land[y][x - 1]) & FIRE;
            next[y][x] = after[land[y][x]][chance(odds[land[y][x]][near_fire])];
        }
}

static long count(Land land, int state) {
    int total = 0;
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) total += land[y][x] == state;
    return total;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) lands[0][y][x] = chance(0.35) ? TREE : BARE;

    long samples = 0, trees_seen = 0, fires_seen = 0;
    for (long tick = 0; tick < steps; tick++) {
        const int now = tick % 2;
        if (tick >= steps / 2 && tick % 20 == 0) {
            samples++;
            trees_seen += count(lands[now], TREE);
            fires_seen += count(lands[now], FIRE);
        }
        step(lands[now], lands[!now]);
    }

    const double looked_at = (double)(samples ? samples : 1) * SIDE * SIDE;
    printf("%.5f %.5f\n", trees_seen / looked_at, fires_seen / looked_at);
}
