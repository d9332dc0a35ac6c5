; Five taps of a Gaussian along one direction.
; shade: roughly
target triple = "r600--"

define amdgpu_ps void @blur(<4 x float> inreg %uv) {
entry:
  %step = load <4 x float>, ptr addrspace(8) null
  %v2 = call <4 x float> @llvm.r600.tex(<4 x float> %uv, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v3 = fmul <4 x float> %v2, <float 0x3FCD0E5600000000, float 0x3FCD0E5600000000, float 0x3FCD0E5600000000, float 0x3FCD0E5600000000>
  %v4 = fmul <4 x float> %step, <float 0x3FF628F5C0000000, float 0x3FF628F5C0000000, float 0x3FF628F5C0000000, float 0x3FF628F5C0000000>
  %v5 = fadd <4 x float> %uv, %v4
  %v6 = shufflevector <4 x float> %v5, <4 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 4, i32 4>
  %v7 = call <4 x float> @llvm.r600.tex(<4 x float> %v6, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v8 = fsub <4 x float> %uv, %v4
  %v9 = shufflevector <4 x float> %v8, <4 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 4, i32 4>
  %v10 = call <4 x float> @llvm.r600.tex(<4 x float> %v9, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v11 = fadd <4 x float> %v7, %v10
  %v12 = fmul <4 x float> %v11, <float 0x3FD4395820000000, float 0x3FD4395820000000, float 0x3FD4395820000000, float 0x3FD4395820000000>
  %v13 = fadd <4 x float> %v3, %v12
  %v14 = fmul <4 x float> %step, <float 0x4009D91680000000, float 0x4009D91680000000, float 0x4009D91680000000, float 0x4009D91680000000>
  %v15 = fadd <4 x float> %uv, %v14
  %v16 = shufflevector <4 x float> %v15, <4 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 4, i32 4>
  %v17 = call <4 x float> @llvm.r600.tex(<4 x float> %v16, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v18 = fsub <4 x float> %uv, %v14
  %v19 = shufflevector <4 x float> %v18, <4 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 4, i32 4>
  %v20 = call <4 x float> @llvm.r600.tex(<4 x float> %v19, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  %v21 = fadd <4 x float> %v17, %v20
  %v22 = fmul <4 x float> %v21, <float 0x3FB1EB8520000000, float 0x3FB1EB8520000000, float 0x3FB1EB8520000000, float 0x3FB1EB8520000000>
  %v23 = fadd <4 x float> %v13, %v22
  call void @llvm.r600.store.swizzle(<4 x float> %v23, i32 0, i32 0)
  ret void
}

declare <4 x float> @llvm.r600.tex(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
