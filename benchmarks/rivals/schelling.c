/* Schelling's segregation on a 200 by 200 torus, with a neighbourhood of radius 2.
 *
 *   Its argument is the number of steps.
 *
 * In random order, each household with too small a share of like neighbours jumps to a random empty cell.
 * A few others move too, for no reason, so the town never comes to rest.
 * Prints the share of households that stay put, and their mean number of like neighbours, over the last half of the run.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

enum { SIDE = 200, RADIUS = 2, HOUSEHOLDS = SIDE * SIDE * 8 / 10, VACANCIES = SIDE * SIDE - HOUSEHOLDS };
enum { EMPTY, RED, BLUE };
typedef struct { int x, y; } Place;

static const double WANTED = 0.7, RESTLESSNESS = 0.02;
static uint8_t grid[SIDE][SIDE];
static Place places[SIDE * SIDE];  /* the households', and then the empty ones */

static inline int wrap(int n) { return n < 0 ? n + SIDE : n >= SIDE ? n - SIDE : n; }

static void swap(Place *a, Place *b) {
    const Place held = *a;
    *a = *b;
    *b = held;
}

static void shuffle(int count) {
    for (int i = count - 1; i > 0; i--) swap(&places[i], &places[below(i + 1)]);
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int i = 0; i < SIDE * SIDE; i++) places[i] = (Place){i % SIDE, i / SIDE};
    shuffle(SIDE * SIDE);
    for (int i = 0; i < HOUSEHOLDS; i++) grid[places[i].y][places[i].x] = i % 2 ? RED : BLUE;

    long stays = 0, alike_seen = 0;
    for (long tick = 0; tick < steps; tick++) {
        shuffle(HOUSEHOLDS);
        for (Place *home = places; home < places + HOUSEHOLDS; home++) {
            const int group = grid[home->y][home->x];
            int neighbours = -1, alike = -1;  /* the loop counts the household itself */
            for (int dy = -RADIUS; dy <= RADIUS; dy++)
                for (int dx = -RADIUS; dx <= RADIUS; dx++) {
                    const int other = grid[wrap(home->y + dy)][wrap(home->x + dx)];
                    neighbours += other != EMPTY;
                    alike += other == group;
                }
            if (alike < WANTED * neighbours || chance(RESTLESSNESS)) {
                grid[home->y][home->x] = EMPTY;
                swap(home, &places[HOUSEHOLDS + below(VACANCIES)]);
                grid[home->y][home->x] = group;
            } else if (tick >= steps / 2) {
                stays++;
                alike_seen += alike;
            }
        }
    }

    const double turns = (double)HOUSEHOLDS * (steps - steps / 2);
    printf("%.5f %.3f\n", stays / turns, (double)alike_seen / (stays ? stays : 1));
}
