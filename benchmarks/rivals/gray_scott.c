/* Gray-Scott reaction and diffusion on a 256 by 256 torus, with a five-point Laplacian.
 *
 *   Its argument is the number of steps.
 *
 * Prints the means of u and of v at the end.
 */
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256 };
typedef double Field[SIDE + 2][SIDE + 2];  /* with a border, which holds a copy of the far side */

static const double FEED = 0.035, KILL = 0.065;
static Field us[2], vs[2];

static void copy_borders(Field field) {
    for (int i = 1; i <= SIDE; i++) {
        field[i][0] = field[i][SIDE];
        field[i][SIDE + 1] = field[i][1];
        field[0][i] = field[SIDE][i];
        field[SIDE + 1][i] = field[1][i];
    }
}

static inline double laplacian(Field field, int x, int y) {
    return field[y + 1][x] + field[y][x + 1] + field[y - 1][x] + field[y][x - 1] - 4 * field[y][x];
}

static void step(Field u, Field v, Field next_u, Field next_v) {
    copy_borders(u);
    copy_borders(v);
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) {
            const double old_u = u[y][x], old_v = v[y][x], reaction = old_u * old_v * old_v;
            const double du = 0.16 * laplacian(u, x, y) - reaction + FEED * (1 - old_u);
            const double dv = 0.08 * laplacian(v, x, y) + reaction - (FEED + KILL) * old_v;
            next_u[y][x] = old_u + du;
            next_v[y][x] = old_v + dv;
        }
}

static double mean(Field field) {
    double total = 0;
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) total += field[y][x];
    return total / (SIDE * SIDE);
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const long steps = atof(argv[1]);
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++) us[0][y][x] = 1;
    for (int n = 1; n <= 40; n++)
        for (int dy = 0; dy <= 6; dy++)
            for (int dx = 0; dx <= 8; dx++) {
                const int x = (n * n * 37 + dx) % SIDE + 1, y = (n * 101 + dy) % SIDE + 1;
                us[0][y][x] = 0.5;
                vs[0][y][x] = 0.25;
            }

    int now = 0;
    for (long tick = 0; tick < steps; tick++, now = !now) step(us[now], vs[now], us[!now], vs[!now]);

    printf("%.9f %.9f\n", mean(us[now]), mean(vs[now]));
}
