/* Flocking: 4,000 birds on a 200 by 200 torus, each seeing three cells each way.
 *
 *   Its argument is the number of steps.
 *
 * In random order, a bird lines up with those it sees, draws towards the far ones and shies from the near ones.
 * Prints the share of birds that turn in a tick, and of flockmates that fly the same way, over the last half of the run.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

enum { SIDE = 200, BIRDS = 4000, VISION = 3 };
typedef struct Bird { int x, y, heading; struct Bird *next, **link; } Bird;

static const double WHIM = 0.3;
static const int dx[8] = {0, 1, 1, 1, 0, -1, -1, -1}, dy[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static Bird birds[BIRDS], *order[BIRDS], *first[SIDE][SIDE];

static inline int wrap(int n) { return n < 0 ? n + SIDE : n >= SIDE ? n - SIDE : n; }

/* Each cell has a list of those on it. `link` is the pointer that leads to this one. */
static void enter(Bird *bird, int x, int y) {
    bird->x = x;
    bird->y = y;
    bird->link = &first[y][x];
    bird->next = first[y][x];
    if (bird->next) bird->next->link = &bird->next;
    first[y][x] = bird;
}

static void leave(Bird *bird) {
    *bird->link = bird->next;
    if (bird->next) bird->next->link = bird->link;
}

static void shuffle(void) {
    for (int i = BIRDS - 1; i > 0; i--) {
        const int j = below(i + 1);
        Bird *held = order[i];
        order[i] = order[j];
        order[j] = held;
    }
}

/* The turn, in eighths clockwise, towards a pull that is more than about 22 degrees off. */
static int steer(int heading, int pull_x, int pull_y) {
    const int forward = dx[heading] * pull_x + dy[heading] * pull_y;
    const int rightward = dy[heading] * pull_x - dx[heading] * pull_y;
    return 5 * abs(rightward) > 2 * forward ? (rightward > 0) - (rightward < 0) : 0;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int i = 0; i < BIRDS; i++) {
        order[i] = &birds[i];
        birds[i].heading = below(8);
        enter(&birds[i], below(SIDE), below(SIDE));
    }

    long turns = 0, mates_seen = 0, aligned_seen = 0;
    for (long tick = 0; tick < steps; tick++) {
        shuffle();
        for (int i = 0; i < BIRDS; i++) {
            Bird *bird = order[i];
            leave(bird);
            int pull_x = 0, pull_y = 0, mates = 0, aligned = 0;
            for (int y = -VISION; y <= VISION; y++)
                for (int x = -VISION; x <= VISION; x++)
                    for (Bird *other = first[wrap(bird->y + y)][wrap(bird->x + x)]; other; other = other->next) {
                        const int weight = abs(x) <= 1 && abs(y) <= 1 ? -4 : 1;
                        pull_x += 4 * dx[other->heading] + weight * x;
                        pull_y += 4 * dy[other->heading] + weight * y;
                        mates++;
                        aligned += other->heading == bird->heading;
                    }
            const int turn = chance(WHIM) ? 2 * below(2) - 1 : steer(bird->heading, pull_x, pull_y);
            if (tick >= steps / 2) {
                turns += turn != 0;
                mates_seen += mates;
                aligned_seen += aligned;
            }
            bird->heading = (bird->heading + turn) & 7;
            enter(bird, wrap(bird->x + dx[bird->heading]), wrap(bird->y + dy[bird->heading]));
        }
    }

    const double looked_at = (double)BIRDS * (steps - steps / 2);
    printf("%.4f %.4f\n", turns / looked_at, (double)aligned_seen / mates_seen);
}
