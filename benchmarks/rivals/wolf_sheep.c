/* Wolves, sheep and grass on a 200 by 200 torus: NetLogo's Wolf Sheep Predation, on cells.
 *
 *   Its argument is the number of steps.
 *
 * Each tick the sheep act in random order, then the wolves, and then the grass grows.
 * Prints the mean numbers of sheep and of wolves over the last half of the run.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

enum { SIDE = 200, CELLS = SIDE * SIDE, REGROWTH = 30, MOST = 4 * CELLS, NONE = -1 };
typedef struct { int x, y, heading; bool alive; double energy; } Animal;
typedef struct { int count; Animal all[MOST]; } Herd;

static const int dx[8] = {0, 1, 1, 1, 0, -1, -1, -1}, dy[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static Herd sheep, wolves;
static uint8_t countdown[CELLS];
static int first_sheep[CELLS], next_sheep[MOST];

static inline int wrap(int n) { return n < 0 ? n + SIDE : n >= SIDE ? n - SIDE : n; }

static int cell_of(const Animal *animal) { return animal->y * SIDE + animal->x; }

static void add(Herd *herd, int x, int y, double energy) {
    if (herd->count == MOST) abort();
    herd->all[herd->count++] = (Animal){x, y, below(8), true, energy};
}

static void shuffle(Herd *herd) {
    for (int i = herd->count - 1; i > 0; i--) {
        const int j = below(i + 1);
        const Animal held = herd->all[i];
        herd->all[i] = herd->all[j];
        herd->all[j] = held;
    }
}

static void bury(Herd *herd) {
    int kept = 0;
    for (int i = 0; i < herd->count; i++)
        if (herd->all[i].alive) herd->all[kept++] = herd->all[i];
    herd->count = kept;
}

static void wander(Animal *animal) {
    animal->heading = (animal->heading + below(3) - 1) & 7;
    animal->x = wrap(animal->x + dx[animal->heading]);
    animal->y = wrap(animal->y + dy[animal->heading]);
    animal->energy -= 1;
}

static void die_or_breed(Herd *herd, Animal *animal, double fertility) {
    if (animal->energy < 0) {
        animal->alive = false;
    } else if (chance(fertility)) {
        animal->energy /= 2;
        add(herd, animal->x, animal->y, animal->energy);
    }
}

static void step_sheep(void) {
    shuffle(&sheep);
    for (int i = 0, count = sheep.count; i < count; i++) {
        Animal *one = &sheep.all[i];
        wander(one);
        if (countdown[cell_of(one)] == 0) {
            countdown[cell_of(one)] = REGROWTH;
            one->energy += 4;
        }
        die_or_breed(&sheep, one, 0.04);
    }
}

/* Kills a random sheep of this cell, if it has any. */
static bool catch_sheep(int cell) {
    int count = 0;
    for (int i = first_sheep[cell]; i != NONE; i = next_sheep[i]) count++;
    if (count == 0) return false;
    int *link = &first_sheep[cell];
    for (int skip = below(count); skip > 0; skip--) link = &next_sheep[*link];
    sheep.all[*link].alive = false;
    *link = next_sheep[*link];
    return true;
}

static void step_wolves(void) {
    for (int i = 0; i < sheep.count; i++) {
        if (!sheep.all[i].alive) continue;
        const int cell = cell_of(&sheep.all[i]);
        next_sheep[i] = first_sheep[cell];
        first_sheep[cell] = i;
    }
    shuffle(&wolves);
    for (int i = 0, count = wolves.count; i < count; i++) {
        Animal *wolf = &wolves.all[i];
        wander(wolf);
        if (catch_sheep(cell_of(wolf))) wolf->energy += 20;
        die_or_breed(&wolves, wolf, 0.05);
    }
    for (int i = 0; i < sheep.count; i++) first_sheep[cell_of(&sheep.all[i])] = NONE;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int cell = 0; cell < CELLS; cell++) {
        countdown[cell] = chance(0.5) ? below(REGROWTH) : 0;
        first_sheep[cell] = NONE;
    }
    for (int i = 0; i < 2400; i++) add(&sheep, below(SIDE), below(SIDE), below(8));
    for (int i = 0; i < 1000; i++) add(&wolves, below(SIDE), below(SIDE), below(40));

    long sheep_seen = 0, wolves_seen = 0;
    for (long tick = 0; tick < steps; tick++) {
        if (tick >= steps / 2) {
            sheep_seen += sheep.count;
            wolves_seen += wolves.count;
        }
        step_sheep();
        step_wolves();
        bury(&sheep);
        bury(&wolves);
        for (int cell = 0; cell < CELLS; cell++) countdown[cell] -= countdown[cell] > 0;
    }

    const double samples = steps - steps / 2;
    printf("%.1f %.1f\n", sheep_seen / samples, wolves_seen / samples);
}
