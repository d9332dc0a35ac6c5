; Blocks out of order, phis that swap, a switch that covers every value, and a cycle with two entries.
; launch: global 4
; launch: buffer i32[4] repeat 0 1 2 3
; launch: expect 53 35 57 75
define amdgpu_kernel void @branches(ptr addrspace(1) %values) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %own = getelementptr inbounds i32, ptr addrspace(1) %values, i32 %id
  %n = load i32, ptr addrspace(1) %own, align 4
  %first = call i32 @pick(i32 %n)
  %odd = trunc i32 %n to i1
  br i1 %odd, label %test, label %swap

done:
  %tens = mul i32 %a, 10
  %result = add i32 %tens, %b
  store i32 %result, ptr addrspace(1) %own, align 4
  ret void

swap:
  %x = phi i32 [ %first, %entry ], [ %a, %test ]
  %y = phi i32 [ 5, %entry ], [ %b, %test ]
  %count = phi i32 [ 0, %entry ], [ %turns, %test ]
  %next = add i32 %count, 1
  br label %test

test:
  %a = phi i32 [ %y, %swap ], [ %first, %entry ]
  %b = phi i32 [ %x, %swap ], [ 5, %entry ]
  %turns = phi i32 [ %next, %swap ], [ 1, %entry ]
  %more = icmp ult i32 %turns, 3
  br i1 %more, label %swap, label %done
}

define i32 @pick(i32 %0) {
  switch i32 %0, label %3 [
    i32 0, label %4
    i32 2, label %2
    i32 1, label %4
    i32 3, label %2
  ]

2:                                                ; preds = %1, %1
  br label %4

3:                                                ; preds = %1
  unreachable

4:                                                ; preds = %2, %1, %1
  %5 = phi i32 [ 3, %1 ], [ 3, %1 ], [ 7, %2 ]
  ret i32 %5
}

declare i32 @llvm.r600.read.tidig.x()
