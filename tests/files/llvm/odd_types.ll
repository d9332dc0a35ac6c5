; Halves are computed on as floats, and an integer of more than 64 bits as words.
; launch: global 1
; launch: buffer f16[4] repeat 1.5 -2.5 0.25 1000
; launch: expect -5 8 -2 -2003
; launch: buffer u32[3] repeat 0xFFFFFFFF 0xFFFFFFFF 1
; launch: expect 0x44EBFFFF 0xFD39750F 0x0FC19999
define amdgpu_kernel void @odd_types(ptr addrspace(1) %halves, ptr addrspace(1) %words) {
  %1 = load <4 x half>, ptr addrspace(1) %halves, align 8
  %2 = call <4 x half> @llvm.round.v4f16(<4 x half> %1)
  %3 = call <4 x half> @llvm.fmuladd.v4f16(<4 x half> %2, <4 x half> splat (half 0xH4000), <4 x half> <half 1.0, half -2.0, half 2.0, half 3.0>)
  %4 = fneg <4 x half> %3
  store <4 x half> %4, ptr addrspace(1) %halves, align 8
  %5 = load i96, ptr addrspace(1) %words, align 4
  %6 = mul i96 %5, 1000000000000000001
  %7 = udiv i96 %6, 5
  store i96 %7, ptr addrspace(1) %words, align 4
  ret void
}

declare <4 x half> @llvm.round.v4f16(<4 x half>)
declare <4 x half> @llvm.fmuladd.v4f16(<4 x half>, <4 x half>, <4 x half>)
