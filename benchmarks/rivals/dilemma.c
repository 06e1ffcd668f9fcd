/* Nowak and May's spatial prisoner's dilemma on a 200 by 200 torus.
 *
 *   Its argument is the number of steps.
 *
 * On even ticks each cell plays itself and the eight around it; on odd ticks it takes the strategy of whichever of the
 * nine scored best. Prints the number of cooperators at the end, and the sum of their columns.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 200 };

static const double PAYOFF[2] = {1.85, 1};  /* what a defector, and a cooperator, gets from a cooperator */

/* Each grid has a border, which holds a copy of the far side. */
static uint8_t grids[2][SIDE + 2][SIDE + 2];
static double score[SIDE + 2][SIDE + 2];

static void play(uint8_t cooperates[restrict][SIDE + 2]) {
    for (int y = 1; y <= SIDE; y++) {
        cooperates[y][0] = cooperates[y][SIDE];
        cooperates[y][SIDE + 1] = cooperates[y][1];
    }
    memcpy(cooperates[0], cooperates[SIDE], sizeof cooperates[0]);
    memcpy(cooperates[SIDE + 1], cooperates[1], sizeof cooperates[0]);

    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) {
            int partners = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) partners += cooperates[y + dy][x + dx];
            score[y][x] = partners * PAYOFF[cooperates[y][x]];
        }
}

static void imitate(uint8_t cooperates[restrict][SIDE + 2], uint8_t next[restrict][SIDE + 2]) {
    for (int y = 1; y <= SIDE; y++) {
        score[y][0] = score[y][SIDE];
        score[y][SIDE + 1] = score[y][1];
    }
    memcpy(score[0], score[SIDE], sizeof score[0]);
    memcpy(score[SIDE + 1], score[1], sizeof score[0]);

    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) {
            double best = score[y][x];
            uint8_t strategy = cooperates[y][x];
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) {
                    const double theirs = score[y + dy][x + dx];
                    const uint8_t other = cooperates[y + dy][x + dx];
                    strategy = theirs > best ? other : strategy;
                    best = theirs > best ? theirs : best;
                }
            next[y][x] = strategy;
        }
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) grids[0][y + 1][x + 1] = (x * x * 7 + y * y * 13 + x * y * 5 + x) % 101 >= 10;

    int now = 0;
    for (long tick = 0; tick < steps; tick++) {
        if (tick % 2 == 0) {
            play(grids[now]);
        } else {
            imitate(grids[now], grids[!now]);
            now = !now;
        }
    }

    long cooperators = 0, columns = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            cooperators += grids[now][y + 1][x + 1];
            columns += grids[now][y + 1][x + 1] * x;
        }
    printf("%ld %ld\n", cooperators, columns);
}
