; The constant expressions that LLVM had up to version 16.
; launch: global 1
; launch: buffer i32[3] repeat 0
; launch: expect 7 1 5
@a = internal addrspace(4) constant [2 x i32] [i32 5, i32 7], align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %picked = load i32, ptr addrspace(4) select (i1 icmp ne (ptr addrspace(4) @a, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @a, i32 1)), ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @a, i32 1), ptr addrspace(4) @a), align 4
  %1 = insertelement <3 x i32> <i32 0, i32 zext (i1 fcmp olt (float fneg (float 1.0), float 0.0) to i32), i32 extractelement (<2 x i32> bitcast (i64 21474836480 to <2 x i32>), i32 1)>, i32 %picked, i32 0
  store <3 x i32> %1, ptr addrspace(1) %out, align 4
  ret void
}
