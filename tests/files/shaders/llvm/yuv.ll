; Three planes of video become red, green and blue.
; shade: roughly
target triple = "r600--"

define amdgpu_ps void @yuv(<4 x float> inreg %uv) {
entry:
  %v1 = call <4 x float> @llvm.r600.tex(<4 x float> %uv, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v2 = extractelement <4 x float> %v1, i32 0
  %v3 = call <4 x float> @llvm.r600.tex(<4 x float> %uv, i32 0, i32 0, i32 0, i32 19, i32 1, i32 1, i32 1, i32 1, i32 1)
  %v4 = extractelement <4 x float> %v3, i32 0
  %v5 = call <4 x float> @llvm.r600.tex(<4 x float> %uv, i32 0, i32 0, i32 0, i32 20, i32 2, i32 1, i32 1, i32 1, i32 1)
  %v6 = extractelement <4 x float> %v5, i32 0
  %v7 = fsub float %v2, 0.0625
  %v8 = fmul float %v7, 0x3FF29FBE80000000
  %v9 = fsub float %v4, 0.5
  %v10 = fsub float %v6, 0.5
  %v11 = fmul float %v10, 0x3FF9893740000000
  %v12 = fadd float %v8, %v11
  %v13 = fmul float %v9, 0x3FD90624E0000000
  %v14 = fsub float %v8, %v13
  %v15 = fmul float %v10, 0x3FEA0418A0000000
  %v16 = fsub float %v14, %v15
  %v17 = fmul float %v9, 0x400024DD20000000
  %v18 = fadd float %v8, %v17
  %v19 = call float @llvm.maxnum.f32(float %v12, float 0.0)
  %v20 = call float @llvm.minnum.f32(float %v19, float 1.0)
  %v21 = insertelement <4 x float> <float 1.0, float 1.0, float 1.0, float 1.0>, float %v20, i32 0
  %v22 = call float @llvm.maxnum.f32(float %v16, float 0.0)
  %v23 = call float @llvm.minnum.f32(float %v22, float 1.0)
  %v24 = insertelement <4 x float> %v21, float %v23, i32 1
  %v25 = call float @llvm.maxnum.f32(float %v18, float 0.0)
  %v26 = call float @llvm.minnum.f32(float %v25, float 1.0)
  %v27 = insertelement <4 x float> %v24, float %v26, i32 2
  call void @llvm.r600.store.swizzle(<4 x float> %v27, i32 0, i32 0)
  ret void
}

declare <4 x float> @llvm.r600.tex(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
