; A trap ends its work-item alone, from a kernel or from a loop two calls deep, and what was stored before it stays.
; launch: global 4
; launch: buffer i32[4] repeat 0
; launch: expect 1 101 2 2
define i32 @count_to(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %more ]
  %too_far = icmp eq i32 %i, 1
  br i1 %too_far, label %stop, label %more
stop:
  call void @llvm.trap()
  unreachable
more:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

define i32 @relay(i32 %n) {
  call void @llvm.debugtrap()
  %count = call i32 @count_to(i32 %n)
  %sum = add i32 %count, 100
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 1, ptr addrspace(1) %at
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %stop, label %rest
stop:
  call void @llvm.trap()
  store i32 -1, ptr addrspace(1) %at
  br label %rest
rest:
  store i32 2, ptr addrspace(1) %at
  %result = call i32 @relay(i32 %id)
  store i32 %result, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare void @llvm.trap()
declare void @llvm.debugtrap()
