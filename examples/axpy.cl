// y = a * x + y, with one work-item for each element. clang makes LLVM's IR of it, which terac compiles:
//
//     clang-19 -target r600-- -mcpu=cypress -O2 -cl-std=CL1.2 -emit-llvm -S axpy.cl -o axpy.ll
//     terac run axpy.ll axpy.launch
//
// OpenCL's own functions, such as get_global_id, come from libclc. To use them, add:
//
//     -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/cypress-r600--.bc

uint local_size_x(void) __asm("llvm.r600.read.local.size.x");

kernel void axpy(float a, global const float* restrict x, global float* restrict y) {
    uint id = __builtin_r600_read_tgid_x() * local_size_x() + __builtin_r600_read_tidig_x();
    y[id] = a * x[id] + y[id];
}
