; run: gcd(12, 18) == 6
; run: gcd(17, 5) == 1
; run: gcd(9, 0) == 9
define i32 @gcd(i32 %x, i32 %y) {
entry:
  br label %test
test:
  %a = phi i32 [ %x, %entry ], [ %b, %step ]
  %b = phi i32 [ %y, %entry ], [ %rest, %step ]
  %done = icmp eq i32 %b, 0
  br i1 %done, label %exit, label %step
step:
  %rest = urem i32 %a, %b
  br label %test
exit:
  ret i32 %a
}

; The reader keeps only what a kernel reaches.
; launch: kernel k
; launch: global 1
; launch: buffer i32[1] 84
; launch: expect 12
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %g = call i32 @gcd(i32 %x, i32 60)
  store i32 %g, ptr addrspace(1) %p
  ret void
}
