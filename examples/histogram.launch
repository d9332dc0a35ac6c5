# "R600 has 5 slots", sixteen times over, in two work-groups: 4 digits, 9 letters and 3 spaces each time.
global 256
local 128
buffer u32[3] zero
expect 64 144 48
buffer u8[256] repeat 82 54 48 48 32 104 97 115 32 53 32 115 108 111 116 115
