// The tests name these lines.
constant int table[2] = {1, 2};

static int pick(int i) {
    return table[i];
}

kernel void lines(global int* out, int i) {
    int room[64];
    room[i] = pick(i);
    if (i > 3)
        out[0] = room[out[1]] / i;
}
