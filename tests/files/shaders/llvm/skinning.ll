; Each vertex follows two bones, whose rows are uniforms at an index that the vertex gives.
; shade: roughly
target triple = "r600--"

define amdgpu_vs void @skinning(<4 x float> inreg %ids, <4 x float> inreg %position, <4 x float> inreg %weights, <4 x i32> inreg %joints) {
entry:
  %v1 = extractelement <4 x i32> %joints, i32 0
  %v2 = and i32 %v1, 15
  %v3 = getelementptr [3 x <4 x float>], ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8)), i32 %v2, i32 0
  %v4 = load <4 x float>, ptr addrspace(8) %v3
  %v5 = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %v4)
  %v6 = insertelement <4 x float> zeroinitializer, float %v5, i32 0
  %v7 = getelementptr [3 x <4 x float>], ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8)), i32 %v2, i32 1
  %v8 = load <4 x float>, ptr addrspace(8) %v7
  %v9 = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %v8)
  %v10 = insertelement <4 x float> %v6, float %v9, i32 1
  %v11 = getelementptr [3 x <4 x float>], ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8)), i32 %v2, i32 2
  %v12 = load <4 x float>, ptr addrspace(8) %v11
  %v13 = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %v12)
  %v14 = insertelement <4 x float> %v10, float %v13, i32 2
  %v15 = shufflevector <4 x float> %weights, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v16 = fmul <4 x float> %v14, %v15
  %v17 = extractelement <4 x i32> %joints, i32 1
  %v18 = and i32 %v17, 15
  %v19 = getelementptr [3 x <4 x float>], ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8)), i32 %v18, i32 0
  %v20 = load <4 x float>, ptr addrspace(8) %v19
  %v21 = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %v20)
  %v22 = insertelement <4 x float> zeroinitializer, float %v21, i32 0
  %v23 = getelementptr [3 x <4 x float>], ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8)), i32 %v18, i32 1
  %v24 = load <4 x float>, ptr addrspace(8) %v23
  %v25 = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %v24)
  %v26 = insertelement <4 x float> %v22, float %v25, i32 1
  %v27 = getelementptr [3 x <4 x float>], ptr addrspace(8) inttoptr (i32 64 to ptr addrspace(8)), i32 %v18, i32 2
  %v28 = load <4 x float>, ptr addrspace(8) %v27
  %v29 = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %v28)
  %v30 = insertelement <4 x float> %v26, float %v29, i32 2
  %v31 = shufflevector <4 x float> %weights, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %v32 = fmul <4 x float> %v30, %v31
  %v33 = fadd <4 x float> %v16, %v32
  %v34 = load <4 x float>, ptr addrspace(8) inttoptr (i32 48 to ptr addrspace(8))
  %v35 = load <4 x float>, ptr addrspace(8) null
  %v36 = shufflevector <4 x float> %v33, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
  %v37 = fmul <4 x float> %v35, %v36
  %v38 = fadd <4 x float> %v34, %v37
  %v39 = load <4 x float>, ptr addrspace(8) inttoptr (i32 16 to ptr addrspace(8))
  %v40 = shufflevector <4 x float> %v33, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %v41 = fmul <4 x float> %v39, %v40
  %v42 = fadd <4 x float> %v38, %v41
  %v43 = load <4 x float>, ptr addrspace(8) inttoptr (i32 32 to ptr addrspace(8))
  %v44 = shufflevector <4 x float> %v33, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  %v45 = fmul <4 x float> %v43, %v44
  %v46 = fadd <4 x float> %v42, %v45
  call void @llvm.r600.store.swizzle(<4 x float> %v46, i32 60, i32 1)
  ret void
}

declare float @llvm.r600.dot4(<4 x float>, <4 x float>)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
