; Atomics that the hardware has, and those that are a loop around a compare-and-swap.
; launch: global 8
; launch: buffer u32[4] repeat 100 0x3F800000 0xF0 0
; launch: expect 93 0x40A00000 0xF0 1
@winner = internal addrspace(3) global i32 undef, align 4

define amdgpu_kernel void @atomics(ptr addrspace(1) %out) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %clear, label %race

clear:
  store i32 0, ptr addrspace(3) @winner, align 4
  br label %race

race:
  call void @llvm.r600.group.barrier()
  %less = sub i32 100, %id
  %1 = atomicrmw min ptr addrspace(1) %out, i32 %less seq_cst, align 4
  %sum = getelementptr i32, ptr addrspace(1) %out, i32 1
  %2 = atomicrmw fadd ptr addrspace(1) %sum, float 5.000000e-01 syncscope("workgroup") monotonic, align 4
  %flipped = getelementptr i32, ptr addrspace(1) %out, i32 2
  %3 = atomicrmw volatile nand ptr addrspace(1) %flipped, i32 -1 seq_cst, align 4
  call void @_Z9mem_fencej(i32 2)
  %4 = cmpxchg ptr addrspace(3) @winner, i32 0, i32 1 seq_cst seq_cst, align 4
  %won = extractvalue { i32, i1 } %4, 1
  %5 = zext i1 %won to i32
  fence release
  %winners = getelementptr i32, ptr addrspace(1) %out, i32 3
  %6 = atomicrmw add ptr addrspace(1) %winners, i32 %5 seq_cst, align 4
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare void @llvm.r600.group.barrier()
declare void @_Z9mem_fencej(i32)
