; y = a * x + y, written for the machine. The assembler works out addresses, counts, bank swizzles and registers.
;
;     terac run axpy.s axpy.launch
;     terac as axpy.s -o axpy.o && terac dis axpy.o
;
; A kernel starts with its local id in R0 and its group's id in R1. Constant buffer 0 has the local size in KC0[1].z,
; and the arguments from KC0[2].y on.

.chip cypress
.kernel axpy

; An ALU clause is a list of numbered groups. The instructions of a group run at once, each in its own slot.
ALU: KCACHE0(CB0:0-15)
    0   x: MULADD_UINT24  R0.x, R1.x, KC0[1].z, R0.x  ; the global id
    1   x: LSHL_INT       ____, PV0.x, 2              ; PV0.x is the result of slot x in group 0
    2   x: ADD_INT        R0.x, PV1.x, KC0[2].z       ; the address of x[id]
        y: ADD_INT        R0.y, PV1.x, KC0[2].w       ; and of y[id]

; Both loads share a clause, so they wait together. Fetch buffer 1 is global memory.
TEX:
    3   VFETCH R1.x___, R0.x, fc1 FORMAT(32) NUM_FORMAT(INT) FETCH_TYPE(NO_INDEX_OFFSET) MEGA(4)
    4   VFETCH R1._x__, R0.y, fc1 FORMAT(32) NUM_FORMAT(INT) FETCH_TYPE(NO_INDEX_OFFSET) MEGA(4)

ALU: KCACHE0(CB0:0-15)
    5   x: MULADD_IEEE    R1.x, KC0[2].y, R1.x, R1.y
    6   x: LSHR_INT       R0.x, R0.y, 2               ; a store counts its address in words

MEM_RAT_CACHELESS_STORE_RAW: RAT(0)[R0].x___, R1
END_OF_PROGRAM
