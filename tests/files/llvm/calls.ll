; `sret`, `byval`, aggregates by value and a kernel that is also called, with every variable in an alloca as at -O0.
; launch: kernel outer
; launch: global 2
; launch: buffer i32[4] repeat 3 4 5 6
; launch: expect 7 34 11 56
%struct.Pair = type { i32, i32 }

define internal void @digits(ptr addrspace(5) sret(%struct.Pair) %result, ptr addrspace(5) byval(%struct.Pair) align 4 %pair) {
entry:
  %kept = alloca ptr addrspace(5), align 4, addrspace(5)
  store ptr addrspace(5) %pair, ptr addrspace(5) %kept, align 4
    #dbg_declare(ptr addrspace(5) %kept, !0, !DIExpression(DW_OP_deref), !0)
  %0 = load ptr addrspace(5), ptr addrspace(5) %kept, align 4
  %1 = load i32, ptr addrspace(5) %0, align 4
  %tens = mul i32 %1, 10
  store i32 %tens, ptr addrspace(5) %0, align 4
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) align 4 %result, ptr addrspace(5) align 4 %0, i32 8, i1 false)
  ret void
}

define internal fastcc i32 @sum(%struct.Pair %0) {
  %2 = extractvalue %struct.Pair %0, 0
  %3 = extractvalue %struct.Pair %0, 1
  %4 = add i32 %2, %3
  ret i32 %4
}

define amdgpu_kernel void @inner(ptr addrspace(1) %out, <2 x i32> %both) {
  store <2 x i32> %both, ptr addrspace(1) %out, align 8
  ret void
}

define amdgpu_kernel void @outer(ptr addrspace(1) %pairs) {
  %pair = alloca %struct.Pair, align 4, addrspace(5)
  %scaled = alloca %struct.Pair, align 4, addrspace(5)
  %id = tail call range(i32 0, 1024) i32 @llvm.r600.read.tidig.x()
  %own = getelementptr inbounds %struct.Pair, ptr addrspace(1) %pairs, i32 %id
  call void @llvm.lifetime.start.p5(i64 8, ptr addrspace(5) %pair)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %pair, ptr addrspace(1) align 4 %own, i32 8, i1 false)
  call void @digits(ptr addrspace(5) sret(%struct.Pair) %scaled, ptr addrspace(5) byval(%struct.Pair) align 4 %pair)
  %1 = load %struct.Pair, ptr addrspace(5) %pair, align 4
  %2 = load %struct.Pair, ptr addrspace(5) %scaled, align 4
  %3 = call fastcc i32 @sum(%struct.Pair %1)
  %4 = call fastcc i32 @sum(%struct.Pair %2) nounwind
  %5 = insertelement <2 x i32> undef, i32 %3, i32 0
  %6 = insertelement <2 x i32> %5, i32 %4, i32 1
  call amdgpu_kernel void @inner(ptr addrspace(1) %own, <2 x i32> %6)
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare void @llvm.lifetime.start.p5(i64 immarg, ptr addrspace(5) nocapture)
declare void @llvm.memcpy.p5.p5.i32(ptr addrspace(5), ptr addrspace(5), i32, i1 immarg)
declare void @llvm.memcpy.p5.p1.i32(ptr addrspace(5), ptr addrspace(1), i32, i1 immarg)

!0 = !{}
