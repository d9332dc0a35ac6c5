; A table of pointers, and the tables that LLVM makes of switches, which it puts in the global address space.
; launch: global 2
; launch: buffer i32[2] zero
; launch: expect 1097 4122
@first = private addrspace(4) constant [2 x i8] c"a\00"
@second = private addrspace(4) constant { i16, [2 x i8] } { i16 0, [2 x i8] c"yz" }
@words = addrspace(4) constant [2 x ptr addrspace(4)] [ptr addrspace(4) @first, ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @second, i32 3)], align 4
@switch.table.a = private unnamed_addr addrspace(1) constant [2 x i32] [i32 1000, i32 2000], align 4
@switch.table.b = private unnamed_addr addrspace(1) constant [2 x i32] [i32 3000, i32 4000], align 4

define amdgpu_kernel void @tables(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %slot = getelementptr inbounds [2 x ptr addrspace(4)], ptr addrspace(4) @words, i32 0, i32 %id
  %word = load ptr addrspace(4), ptr addrspace(4) %slot, align 4
  %letter = load i8, ptr addrspace(4) %word, align 1
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %look, label %other

other:
  br label %look

look:
  %table = phi ptr addrspace(1) [ @switch.table.a, %entry ], [ @switch.table.b, %other ]
  %cell = getelementptr inbounds [2 x i32], ptr addrspace(1) %table, i32 0, i32 %id
  %base = load i32, ptr addrspace(1) %cell, align 4
  %code = zext i8 %letter to i32
  %sum = add i32 %base, %code
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %own, align 4
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
