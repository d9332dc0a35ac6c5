; Constant expressions that later LLVM has no records for. An address keeps LLVM from folding them.
source_filename = "older"
target triple = "r600--"

@a = addrspace(4) constant i64 1

define amdgpu_kernel void @older(i32 addrspace(1)* %word, float addrspace(1)* %real, <2 x i32> addrspace(1)* %pair) {
  store volatile i32 select (i1 icmp slt (i32 ptrtoint (i64 addrspace(4)* @a to i32), i32 9), i32 3, i32 4), i32 addrspace(1)* %word
  store volatile i32 extractelement (<2 x i32> <i32 5, i32 6>, i32 ptrtoint (i64 addrspace(4)* @a to i32)), i32 addrspace(1)* %word
  store volatile float fneg (float uitofp (i32 ptrtoint (i64 addrspace(4)* @a to i32) to float)), float addrspace(1)* %real
  store volatile <2 x i32> insertelement (<2 x i32> <i32 5, i32 6>, i32 7, i32 ptrtoint (i64 addrspace(4)* @a to i32)), <2 x i32> addrspace(1)* %pair
  ret void
}
