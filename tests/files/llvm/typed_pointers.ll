; As clang 14 writes: typed pointers, a struct that points at itself, an opaque one, casts of constants and of a callee.
; launch: global 1
; launch: buffer i32[4] repeat 1 0 0 0
; launch: expect 20 30 41 8
target triple = "r600-unknown-unknown"

%struct.Node = type { i32, %struct.Node addrspace(4)* }
%struct.Hidden = type opaque
%struct.Cell = type { i32 }

@numbers = internal unnamed_addr addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30], align 4
@last = internal addrspace(4) constant %struct.Node { i32 41, %struct.Node addrspace(4)* null }, align 4
@first = internal addrspace(4) constant %struct.Node { i32 40, %struct.Node addrspace(4)* @last }, align 4

define internal i32 @square_size(%struct.Hidden addrspace(5)* %0) {
  %2 = bitcast %struct.Hidden addrspace(5)* %0 to i32 addrspace(5)*
  %3 = load i32, i32 addrspace(5)* %2, align 4
  %4 = shl i32 %3, 3
  ret i32 %4
}

define dso_local amdgpu_kernel void @k(i32 addrspace(1)* nocapture noundef %0) local_unnamed_addr #0 {
  %2 = alloca %struct.Cell, align 4, addrspace(5)
  %3 = alloca i32 addrspace(1)*, align 4, addrspace(5)
  store i32 addrspace(1)* %0, i32 addrspace(1)* addrspace(5)* %3, align 4
  %4 = load i32 addrspace(1)*, i32 addrspace(1)* addrspace(5)* %3, align 4
  %5 = bitcast %struct.Cell addrspace(5)* %2 to i8 addrspace(5)*
  call void @llvm.lifetime.start.p5i8(i64 4, i8 addrspace(5)* %5)
  %6 = bitcast i32 addrspace(1)* %4 to i8 addrspace(1)*
  call void @llvm.memcpy.p5i8.p1i8.i32(i8 addrspace(5)* align 4 %5, i8 addrspace(1)* align 4 %6, i32 4, i1 false)
  %7 = call i32 bitcast (i32 (%struct.Hidden addrspace(5)*)* @square_size to i32 (%struct.Cell addrspace(5)*)*)(%struct.Cell addrspace(5)* %2)
  %8 = load <2 x i32>, <2 x i32> addrspace(4)* bitcast (i32 addrspace(4)* getelementptr inbounds ([3 x i32], [3 x i32] addrspace(4)* @numbers, i32 0, i32 1) to <2 x i32> addrspace(4)*), align 4
  %9 = load %struct.Node addrspace(4)*, %struct.Node addrspace(4)* addrspace(4)* getelementptr inbounds (%struct.Node, %struct.Node addrspace(4)* @first, i32 0, i32 1), align 4
  %10 = getelementptr inbounds %struct.Node, %struct.Node addrspace(4)* %9, i32 0, i32 0
  %11 = load i32, i32 addrspace(4)* %10, align 4
  call void @llvm.dbg.value(metadata <2 x i32> <i32 1, i32 undef>, metadata !0, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 64))
  call void @llvm.dbg.value(metadata !DIArgList(i32 %7, i32 addrspace(1)* %4), metadata !0, metadata !DIExpression())
  %12 = shufflevector <2 x i32> %8, <2 x i32> undef, <4 x i32> <i32 0, i32 1, i32 undef, i32 undef>
  %13 = insertelement <4 x i32> %12, i32 %11, i32 2
  %14 = insertelement <4 x i32> %13, i32 %7, i32 3
  %15 = bitcast i32 addrspace(1)* %4 to <4 x i32> addrspace(1)*
  store <4 x i32> %14, <4 x i32> addrspace(1)* %15, align 16
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.lifetime.start.p5i8(i64 immarg, i8 addrspace(5)* nocapture)
declare void @llvm.memcpy.p5i8.p1i8.i32(i8 addrspace(5)* noalias nocapture writeonly, i8 addrspace(1)* noalias nocapture readonly, i32, i1 immarg)

attributes #0 = { argmemonly nounwind "amdgpu-flat-work-group-size"="1,256" }

!0 = !{}
