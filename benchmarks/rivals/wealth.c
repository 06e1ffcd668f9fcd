/* The Boltzmann wealth model: 10,000 people on a 100 by 100 torus.
 *
 *   Its argument is the number of steps.
 *
 * In random order, everyone steps to a cell around, and gives a coin, if they have one, to someone there.
 * Prints the share of turns that begin penniless, and of those that end in a gift, over the last half of the run.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

enum { SIDE = 100, PEOPLE = 10000 };
typedef struct Person { int x, y, coins; struct Person *next, **link; } Person;

static const int dx[8] = {0, 1, 1, 1, 0, -1, -1, -1}, dy[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static Person people[PEOPLE], *order[PEOPLE], *first[SIDE][SIDE];

static inline int wrap(int n) { return n < 0 ? n + SIDE : n >= SIDE ? n - SIDE : n; }

/* Each cell has a list of those on it. `link` is the pointer that leads to this one. */
static void enter(Person *person, int x, int y) {
    person->x = x;
    person->y = y;
    person->link = &first[y][x];
    person->next = first[y][x];
    if (person->next) person->next->link = &person->next;
    first[y][x] = person;
}

static void leave(Person *person) {
    *person->link = person->next;
    if (person->next) person->next->link = person->link;
}

static void shuffle(void) {
    for (int i = PEOPLE - 1; i > 0; i--) {
        const int j = below(i + 1);
        Person *held = order[i];
        order[i] = order[j];
        order[j] = held;
    }
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int i = 0; i < PEOPLE; i++) {
        order[i] = &people[i];
        people[i].coins = 1;
        enter(&people[i], below(SIDE), below(SIDE));
    }

    long penniless = 0, gifts = 0;
    for (long tick = 0; tick < steps; tick++) {
        const bool counting = tick >= steps / 2;
        shuffle();
        for (int i = 0; i < PEOPLE; i++) {
            Person *person = order[i];
            const int way = below(8);
            leave(person);
            enter(person, wrap(person->x + dx[way]), wrap(person->y + dy[way]));
            if (person->coins == 0) {
                penniless += counting;
                continue;
            }
            /* The newcomer heads the cell's list, so the rest are its cellmates. */
            int cellmates = 0;
            for (Person *other = person->next; other; other = other->next) cellmates++;
            if (cellmates == 0) continue;
            Person *other = person->next;
            for (int skip = below(cellmates); skip > 0; skip--) other = other->next;
            other->coins++;
            person->coins--;
            gifts += counting;
        }
    }

    const double turns = (double)PEOPLE * (steps - steps / 2);
    printf("%.4f %.4f\n", penniless / turns, gifts / turns);
}
