# The numbers from 1 to 10, each replaced by its count of steps.
global 10
buffer u32[10] iota 1 1
expect 0 1 7 2 5 8 16 3 19 6
