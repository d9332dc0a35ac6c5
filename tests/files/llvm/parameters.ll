; Vectors and structs are read from the argument buffer, and a `byval` one is the kernel's own copy.
; launch: global 1
; launch: buffer i32[4] zero
; launch: expect -3 60 505 -7
; launch: scalar i8 -3
; launch: scalar i32 10 20 30
; launch: scalar i32 5 f32 1000
; launch: scalar i16 2 -7 9 1
; launch: scalar i32 0 f32 0.5
target triple = "r600-unknown-unknown"

%struct.Pair = type { i32, float }

define spir_kernel void @parameters(ptr addrspace(1) noundef %out, i8 signext %small, <3 x i32> %vector, %struct.Pair %pair, ptr addrspace(5) byval([4 x i16]) align 2 %row, ptr addrspace(4) byref(%struct.Pair) %last) #0 {
  %1 = sext i8 %small to i32
  %2 = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %vector)
  %3 = extractvalue %struct.Pair %pair, 0
  %4 = extractvalue %struct.Pair %pair, 1
  %field = getelementptr inbounds i8, ptr addrspace(4) %last, i32 4
  %factor = load float, ptr addrspace(4) %field, align 4
  %scaled = fmul float %4, %factor
  %5 = fptosi float %scaled to i32
  %6 = add nsw i32 %3, %5
  %7 = getelementptr inbounds [4 x i16], ptr addrspace(5) %row, i32 0, i32 3
  %8 = load i16, ptr addrspace(5) %7, align 2
  store i16 0, ptr addrspace(5) %row, align 2
  %9 = getelementptr inbounds i16, ptr addrspace(5) %row, i16 %8
  %10 = load i16, ptr addrspace(5) %9, align 2
  %11 = sext i16 %10 to i32
  %12 = insertelement <2 x i32> poison, i32 %1, i64 0
  %13 = insertelement <2 x i32> %12, i32 %2, i64 1
  %14 = insertelement <2 x i32> poison, i32 %11, i64 0
  %15 = insertelement <2 x i32> %14, i32 %6, i64 1
  %16 = shufflevector <2 x i32> %13, <2 x i32> %15, <4 x i32> <i32 0, i32 1, i32 3, i32 2>
  store <4 x i32> %16, ptr addrspace(1) %out, align 16, !annotation !0
  ret void
}

declare i32 @llvm.vector.reduce.add.v3i32(<3 x i32>)

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,64" }

!0 = !{!"result"}
