; Moves a vertex into clip space, and passes its normal and its texture coordinates on.

; $MODE = "UniformRegister"

; R1, R2 and R3
; $ATTRIB_VARS[0].name = "position"
; $ATTRIB_VARS[0].type = "vec3"
; $ATTRIB_VARS[1].name = "normal"
; $ATTRIB_VARS[1].type = "vec3"
; $ATTRIB_VARS[2].name = "uv"
; $ATTRIB_VARS[2].type = "vec2"

; C0 to C3, a column each
; $UNIFORM_VARS[0].name = "mvp"
; $UNIFORM_VARS[0].type = "mat4"

; $SPI_VS_OUT_CONFIG.VS_EXPORT_COUNT = 1
; $NUM_SPI_VS_OUT_ID = 1
; $SPI_VS_OUT_ID[0].SEMANTIC_0 = 0
; $SPI_VS_OUT_ID[0].SEMANTIC_1 = 1

00 CALL_FS NO_BARRIER
01 ALU: ADDR(32) CNT(16)
    0  x: MUL_e    ____,   R1.x, C0.x
       y: MUL_e    ____,   R1.x, C0.y
       z: MUL_e    ____,   R1.x, C0.z
       w: MUL_e    ____,   R1.x, C0.w
    1  x: MULADD_e R127.x, R1.y, C1.x, PV0.x
       y: MULADD_e R127.y, R1.y, C1.y, PV0.y
       z: MULADD_e R127.z, R1.y, C1.z, PV0.z
       w: MULADD_e R127.w, R1.y, C1.w, PV0.w
    2  x: MULADD_e R127.x, R1.z, C2.x, PV1.x
       y: MULADD_e R127.y, R1.z, C2.y, PV1.y
       z: MULADD_e R127.z, R1.z, C2.z, PV1.z
       w: MULADD_e R127.w, R1.z, C2.w, PV1.w
    3  x: ADD      R1.x,   PV2.x, C3.x
       y: ADD      R1.y,   PV2.y, C3.y
       z: ADD      R1.z,   PV2.z, C3.z
       w: ADD      R1.w,   PV2.w, C3.w
02 EXP_DONE: POS0, R1
03 EXP: PARAM0, R2.xyz0 NO_BARRIER
04 EXP_DONE: PARAM1, R3.xy00 NO_BARRIER
END_OF_PROGRAM
