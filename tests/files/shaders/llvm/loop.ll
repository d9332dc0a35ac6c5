; The Mandelbrot set: each pixel leaves the loop in its own time.
; shade: roughly
target triple = "r600--"

define amdgpu_ps void @loop(<4 x float> inreg %c) {
entry:
  %v1 = extractelement <4 x float> %c, i32 0
  %v2 = extractelement <4 x float> %c, i32 1
  br label %step
step:
  %x = phi float [ %v1, %entry ], [ %next.x, %step ]
  %y = phi float [ %v2, %entry ], [ %next.y, %step ]
  %n = phi i32 [ 0, %entry ], [ %count, %step ]
  %v6 = fmul float %x, %x
  %v7 = fmul float %y, %y
  %v8 = fsub float %v6, %v7
  %next.x = fadd float %v8, %v1
  %v10 = fmul float %x, %y
  %v11 = fmul float %v10, 2.0
  %next.y = fadd float %v11, %v2
  %count = add i32 %n, 1
  %v14 = fadd float %v6, %v7
  %v15 = fcmp olt float %v14, 4.0
  %v16 = icmp slt i32 %count, 32
  %v17 = and i1 %v15, %v16
  br i1 %v17, label %step, label %done
done:
  %tint = load <4 x float>, ptr addrspace(8) null
  %v19 = sitofp i32 %count to float
  %v20 = fmul float %v19, 0.03125
  %v21 = insertelement <4 x float> poison, float %v20, i32 0
  %v22 = shufflevector <4 x float> %v21, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v23 = fmul <4 x float> %tint, %v22
  call void @llvm.r600.store.swizzle(<4 x float> %v23, i32 0, i32 0)
  ret void
}

declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
