; A texture under one light, with a highlight.
; shade: roughly
target triple = "r600--"

define amdgpu_ps void @lighting(<4 x float> inreg %normal, <4 x float> inreg %to_eye, <4 x float> inreg %uv) {
entry:
  %v1 = insertelement <4 x float> %normal, float 0.0, i32 3
  %v2 = call float @llvm.r600.dot4(<4 x float> %v1, <4 x float> %v1)
  %v3 = call float @llvm.r600.recipsqrt.ieee.f32(float %v2)
  %v4 = insertelement <4 x float> poison, float %v3, i32 0
  %v5 = shufflevector <4 x float> %v4, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v6 = fmul <4 x float> %normal, %v5
  %v7 = insertelement <4 x float> %v6, float 0.0, i32 3
  %to_light = load <4 x float>, ptr addrspace(8) null
  %v9 = insertelement <4 x float> %to_eye, float 0.0, i32 3
  %v10 = call float @llvm.r600.dot4(<4 x float> %v9, <4 x float> %v9)
  %v11 = call float @llvm.r600.recipsqrt.ieee.f32(float %v10)
  %v12 = insertelement <4 x float> poison, float %v11, i32 0
  %v13 = shufflevector <4 x float> %v12, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v14 = fmul <4 x float> %to_eye, %v13
  %v15 = fadd <4 x float> %v14, %to_light
  %v16 = insertelement <4 x float> %v15, float 0.0, i32 3
  %v17 = call float @llvm.r600.dot4(<4 x float> %v16, <4 x float> %v16)
  %v18 = call float @llvm.r600.recipsqrt.ieee.f32(float %v17)
  %v19 = insertelement <4 x float> poison, float %v18, i32 0
  %v20 = shufflevector <4 x float> %v19, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v21 = fmul <4 x float> %v15, %v20
  %v22 = insertelement <4 x float> %v21, float 0.0, i32 3
  %v23 = insertelement <4 x float> %to_light, float 0.0, i32 3
  %v24 = call float @llvm.r600.dot4(<4 x float> %v7, <4 x float> %v23)
  %v25 = call float @llvm.maxnum.f32(float %v24, float 0.0)
  %v26 = call float @llvm.minnum.f32(float %v25, float 1.0)
  %v27 = call float @llvm.r600.dot4(<4 x float> %v7, <4 x float> %v22)
  %v28 = call float @llvm.maxnum.f32(float %v27, float 0.0)
  %v29 = call float @llvm.minnum.f32(float %v28, float 1.0)
  %v30 = call float @llvm.log2.f32(float %v29)
  %v31 = load <4 x float>, ptr addrspace(8) inttoptr (i32 48 to ptr addrspace(8))
  %v32 = extractelement <4 x float> %v31, i32 0
  %v33 = call float @llvm.fabs.f32(float %v32)
  %v34 = fadd float %v33, 1.0
  %v35 = fmul float %v30, %v34
  %v36 = call float @llvm.exp2.f32(float %v35)
  %v37 = call <4 x float> @llvm.r600.tex(<4 x float> %uv, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %light = load <4 x float>, ptr addrspace(8) inttoptr (i32 16 to ptr addrspace(8))
  %ambient = load <4 x float>, ptr addrspace(8) inttoptr (i32 32 to ptr addrspace(8))
  %v40 = insertelement <4 x float> poison, float %v26, i32 0
  %v41 = shufflevector <4 x float> %v40, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v42 = fmul <4 x float> %light, %v41
  %v43 = fadd <4 x float> %ambient, %v42
  %v44 = fmul <4 x float> %v37, %v43
  %v45 = insertelement <4 x float> poison, float %v36, i32 0
  %v46 = shufflevector <4 x float> %v45, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v47 = fmul <4 x float> %light, %v46
  %v48 = fadd <4 x float> %v44, %v47
  %v49 = shufflevector <4 x float> %v48, <4 x float> %v37, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  call void @llvm.r600.store.swizzle(<4 x float> %v49, i32 0, i32 0)
  ret void
}

declare <4 x float> @llvm.r600.tex(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare float @llvm.exp2.f32(float)
declare float @llvm.fabs.f32(float)
declare float @llvm.log2.f32(float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.r600.dot4(<4 x float>, <4 x float>)
declare float @llvm.r600.recipsqrt.ieee.f32(float)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
