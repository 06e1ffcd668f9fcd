/* 3,000 ants in a 160 by 160 box carry food to the nest, and mark the way with a scent that spreads and fades.
 *
 *   Its argument is the number of steps.
 *
 * The ants act in random order, and the piles of food never run out.
 * Prints the deliveries a tick, and the mean scent under an ant, over the last half of the run.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

/* The grids have an empty border, so the box runs from 1 to SIDE. */
enum { SIDE = 160, ANTS = 3000, NEST = 81, PILES = 4 };
typedef struct { int x, y, heading; bool carrying; } Ant;
typedef double Field[SIDE + 2][SIDE + 2];

static const double DIFFUSION = 0.3, EVAPORATION = 0.05;
static const int piles[PILES][2] = {{121, 81}, {46, 51}, {31, 126}, {96, 141}};
static const int dx[8] = {0, 1, 1, 1, 0, -1, -1, -1}, dy[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int heading_of[3][3] = {{5, 4, 3}, {6, 0, 2}, {7, 0, 1}};  /* by dy + 1 and dx + 1 */
static Ant ants[ANTS];
static bool food[SIDE + 2][SIDE + 2];
static Field scents[2];

static int sign(int n) { return (n > 0) - (n < 0); }
static double larger(double a, double b) { return a > b ? a : b; }

static void shuffle(void) {
    for (int i = ANTS - 1; i > 0; i--) {
        const int j = below(i + 1);
        const Ant held = ants[i];
        ants[i] = ants[j];
        ants[j] = held;
    }
}

static double smell(const Ant *ant, Field scent, int turn) {
    const int way = (ant->heading + turn) & 7;
    return scent[ant->y + dy[way]][ant->x + dx[way]];
}

/* Gives whether the ant delivered food. */
static bool step(Ant *ant, Field scent) {
    const bool delivers = ant->carrying && ant->x == NEST && ant->y == NEST;
    if (delivers) {
        ant->carrying = false;
        ant->heading ^= 4;
    } else if (food[ant->y][ant->x]) {
        ant->carrying = true;
    }
    if (ant->carrying) {
        scent[ant->y][ant->x] += 1;
        ant->heading = heading_of[sign(NEST - ant->y) + 1][sign(NEST - ant->x) + 1];
    } else {
        const double left = smell(ant, scent, -1), right = smell(ant, scent, 1);
        if (larger(left, right) > larger(smell(ant, scent, 0), 0.05)) ant->heading += right > left ? 1 : -1;
    }
    if (chance(0.4)) ant->heading += 2 * below(2) - 1;
    ant->heading &= 7;

    const int x = ant->x + dx[ant->heading], y = ant->y + dy[ant->heading];
    if (x < 1 || x > SIDE || y < 1 || y > SIDE) {
        ant->heading ^= 4;
    } else {
        ant->x = x;
        ant->y = y;
    }
    return delivers;
}

static void spread(Field scent, Field next) {
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) {
            double around = 0;
            for (int way = 0; way < 8; way++) around += scent[y + dy[way]][x + dx[way]];
            next[y][x] = (1 - EVAPORATION) * ((1 - DIFFUSION) * scent[y][x] + DIFFUSION * (around / 8));
        }
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++)
            for (int i = 0; i < PILES; i++) food[y][x] |= abs(x - piles[i][0]) + abs(y - piles[i][1]) <= 5;
    for (int i = 0; i < ANTS; i++) ants[i] = (Ant){1 + below(SIDE), 1 + below(SIDE), below(8), false};

    long deliveries = 0;
    double scent_met = 0;
    int now = 0;
    for (long tick = 0; tick < steps; tick++, now = !now) {
        shuffle();
        int delivered = 0;
        double met = 0;
        for (Ant *ant = ants; ant < ants + ANTS; ant++) {
            met += scents[now][ant->y][ant->x];
            delivered += step(ant, scents[now]);
        }
        if (tick >= steps / 2) {
            deliveries += delivered;
            scent_met += met;
        }
        spread(scents[now], scents[!now]);
    }

    const double samples = steps - steps / 2;
    printf("%.3f %.3f\n", deliveries / samples, scent_met / (ANTS * samples));
}
