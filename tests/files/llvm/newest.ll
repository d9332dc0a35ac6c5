; As clang 22 writes: a kernel that calls its body, newer attributes, flags, splats and intrinsics.
; launch: global 1
; launch: buffer f32[4] repeat -3 0.5 nan 9
; launch: expect 1 1.5 1 3
define dso_local amdgpu_kernel void @k(ptr addrspace(1) noundef align 16 captures(none) %0) #0 {
  call void @__clang_ocl_kern_imp_k(ptr addrspace(1) noundef align 16 %0) #1
  ret void
}

define dso_local void @__clang_ocl_kern_imp_k(ptr addrspace(1) noundef align 16 captures(address, read_provenance) initializes((0, 16)) dead_on_return %0) #1 {
  %2 = alloca <4 x float>, align 16, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %2)
  %3 = tail call noundef range(i32 0, 1024) i32 @llvm.r600.read.tidig.x()
  %4 = icmp samesign ult i32 %3, 1
  tail call void @llvm.assume(i1 %4) [ "align"(ptr addrspace(1) %0, i32 16) ]
  %5 = trunc nuw nsw i32 %3 to i8
  %6 = uitofp nneg i8 %5 to float
  %7 = getelementptr inbounds nuw [16 x i8], ptr addrspace(1) %0, i32 %3
  %8 = load <4 x float>, ptr addrspace(1) %7, align 16
  %9 = tail call noundef <4 x float> @llvm.maximumnum.v4f32(<4 x float> %8, <4 x float> zeroinitializer)
  %10 = tail call nofpclass(nan inf) <4 x float> @llvm.minimumnum.v4f32(<4 x float> %9, <4 x float> nofpclass(nan) splat (float 2.000000e+00))
  %11 = tail call afn float @llvm.amdgcn.exp2.f32(float %6)
  %12 = tail call float @llvm.round.f32(float %11)
  %13 = insertelement <4 x float> poison, float %12, i64 0
  %14 = shufflevector <4 x float> %13, <4 x float> poison, <4 x i32> zeroinitializer
  %15 = fadd <4 x float> %10, %14
  store <4 x float> %15, ptr addrspace(1) %0, align 16
  ret void
}

declare void @llvm.lifetime.start.p5(ptr addrspace(5) captures(none))
declare noundef range(i32 0, 1024) i32 @llvm.r600.read.tidig.x()
declare void @llvm.assume(i1 noundef)
declare <4 x float> @llvm.maximumnum.v4f32(<4 x float>, <4 x float>)
declare <4 x float> @llvm.minimumnum.v4f32(<4 x float>, <4 x float>)
declare float @llvm.amdgcn.exp2.f32(float)
declare float @llvm.round.f32(float)

attributes #0 = { convergent nounwind memory(read, argmem: readwrite, target_mem0: none) "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline nocreateundeforpoison }
