; The required size is known in a called function too, as it must be when terac links libclc's get_local_size.
; launch: global 4
; launch: local 4
; launch: buffer i32[1] zero
; launch: expect 250
; reject: RECIP
define i32 @share() {
  %size = call i32 @llvm.r600.read.local.size.x()
  %row = call i32 @llvm.r600.read.tidig.y()
  %whole = add i32 %row, 1000
  %share = udiv i32 %whole, %size
  ret i32 %share
}

define amdgpu_kernel void @required(ptr addrspace(1) %out) !reqd_work_group_size !0 {
  %share = call i32 @share()
  store i32 %share, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.r600.read.local.size.x()
declare i32 @llvm.r600.read.tidig.y()

!0 = !{i32 4, i32 1, i32 1}
