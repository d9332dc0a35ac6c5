; A leaf: pixels that are nearly clear are not drawn, and the others fade into fog.
; shade: roughly
target triple = "r600--"

define amdgpu_ps void @discard(<4 x float> inreg %uv, <4 x float> inreg %tint, <4 x float> inreg %fog) {
entry:
  %v1 = call <4 x float> @llvm.r600.tex(<4 x float> %uv, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v2 = fmul <4 x float> %v1, %tint
  %v3 = extractelement <4 x float> %v2, i32 3
  %v4 = load <4 x float>, ptr addrspace(8) null
  %v5 = extractelement <4 x float> %v4, i32 0
  %v6 = fsub float %v3, %v5
  call void @llvm.r600.kill(float %v6)
  %haze = load <4 x float>, ptr addrspace(8) inttoptr (i32 16 to ptr addrspace(8))
  %v8 = fsub <4 x float> %haze, %v2
  %v9 = extractelement <4 x float> %fog, i32 0
  %v10 = call float @llvm.maxnum.f32(float %v9, float 0.0)
  %v11 = call float @llvm.minnum.f32(float %v10, float 1.0)
  %v12 = insertelement <4 x float> poison, float %v11, i32 0
  %v13 = shufflevector <4 x float> %v12, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v14 = fmul <4 x float> %v8, %v13
  %v15 = fadd <4 x float> %v2, %v14
  %v16 = shufflevector <4 x float> %v15, <4 x float> %v2, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  call void @llvm.r600.store.swizzle(<4 x float> %v16, i32 0, i32 0)
  ret void
}

declare <4 x float> @llvm.r600.tex(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare void @llvm.r600.kill(float)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
