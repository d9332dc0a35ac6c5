; A position and a normal go through their matrices, and a texture's coordinates are scaled and moved.
; shade: roughly
target triple = "r600--"

define amdgpu_vs void @transform(<4 x float> inreg %ids, <4 x float> inreg %position, <4 x float> inreg %normal, <4 x float> inreg %uv) {
entry:
  %v1 = load <4 x float>, ptr addrspace(8) inttoptr (i32 48 to ptr addrspace(8))
  %v2 = load <4 x float>, ptr addrspace(8) null
  %v3 = shufflevector <4 x float> %position, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v4 = fmul <4 x float> %v2, %v3
  %v5 = fadd <4 x float> %v1, %v4
  %v6 = load <4 x float>, ptr addrspace(8) inttoptr (i32 16 to ptr addrspace(8))
  %v7 = shufflevector <4 x float> %position, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %v8 = fmul <4 x float> %v6, %v7
  %v9 = fadd <4 x float> %v5, %v8
  %v10 = load <4 x float>, ptr addrspace(8) inttoptr (i32 32 to ptr addrspace(8))
  %v11 = shufflevector <4 x float> %position, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  %v12 = fmul <4 x float> %v10, %v11
  %v13 = fadd <4 x float> %v9, %v12
  call void @llvm.r600.store.swizzle(<4 x float> %v13, i32 60, i32 1)
  %v14 = load <4 x float>, ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8))
  %v15 = shufflevector <4 x float> %normal, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v16 = fmul <4 x float> %v14, %v15
  %v17 = load <4 x float>, ptr addrspace(8) inttoptr (i32 80 to ptr addrspace(8))
  %v18 = shufflevector <4 x float> %normal, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %v19 = fmul <4 x float> %v17, %v18
  %v20 = fadd <4 x float> %v16, %v19
  %v21 = load <4 x float>, ptr addrspace(8) inttoptr (i32 96 to ptr addrspace(8))
  %v22 = shufflevector <4 x float> %normal, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  %v23 = fmul <4 x float> %v21, %v22
  %v24 = fadd <4 x float> %v20, %v23
  %v25 = insertelement <4 x float> %v24, float 0.0, i32 3
  %v26 = call float @llvm.r600.dot4(<4 x float> %v25, <4 x float> %v25)
  %v27 = call float @llvm.r600.recipsqrt.ieee.f32(float %v26)
  %v28 = insertelement <4 x float> poison, float %v27, i32 0
  %v29 = shufflevector <4 x float> %v28, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v30 = fmul <4 x float> %v24, %v29
  %v31 = insertelement <4 x float> %v30, float 0.0, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v31, i32 0, i32 2)
  %v32 = load <4 x float>, ptr addrspace(8) inttoptr (i32 112 to ptr addrspace(8))
  %v33 = fmul <4 x float> %uv, %v32
  %v34 = shufflevector <4 x float> %v32, <4 x float> poison, <4 x i32> <i32 2, i32 3, i32 2, i32 3>
  %v35 = fadd <4 x float> %v33, %v34
  %v36 = extractelement <4 x float> %v13, i32 2
  %v37 = fmul float %v36, 0.125
  %v38 = fadd float %v37, 0.25
  %v39 = call float @llvm.maxnum.f32(float %v38, float 0.0)
  %v40 = call float @llvm.minnum.f32(float %v39, float 1.0)
  %v41 = insertelement <4 x float> %v35, float %v40, i32 2
  %v42 = insertelement <4 x float> %v41, float 0.0, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %v42, i32 1, i32 2)
  ret void
}

declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.r600.dot4(<4 x float>, <4 x float>)
declare float @llvm.r600.recipsqrt.ieee.f32(float)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
