; What LLVM 14 has no records for.
source_filename = "newer"
target triple = "r600--"

@table = internal addrspace(4) constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]

define amdgpu_kernel void @newer(ptr addrspace(1) initializes((0, 4), (8, 16)) align 4 noalias %out, i32 range(i32 -1, 9) %x) {
  %slot = alloca <4 x i32>, addrspace(5)
  %odd = or disjoint i32 %x, 1
  %short = trunc nuw nsw i32 %odd to i16
  %index = zext nneg i16 %short to i128
  %place = getelementptr inbounds nuw i16, ptr addrspace(4) getelementptr inbounds nuw (i8, ptr addrspace(4) @table, i32 2), i128 %index
  %half = load i16, ptr addrspace(4) %place
  %word = call i32 @same(i128 range(i128 -3, 36893488147419103232) %index, i16 %half) [ "note"(i32 %x) ]
  %lanes = insertelement <4 x i32> splat (i32 7), i32 %word, i32 %x
  store <4 x i32> %lanes, ptr addrspace(5) %slot
  %first = load i32, ptr addrspace(5) %slot
  %old = atomicrmw uinc_wrap ptr addrspace(1) %out, i32 %first monotonic
  ret void
}

define linkonce_odr i32 @same(i128 %unused, i16 %x) memory(none) {
  %word = zext i16 %x to i32
  ret i32 %word
}
