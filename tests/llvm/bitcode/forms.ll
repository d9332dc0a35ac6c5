; Each kind of record, in the spelling that LLVM 14 to 22 all accept.
source_filename = "forms"
target datalayout = "e-p:32:32-i64:64-n32:64-A5-G1"
target triple = "r600--"

%pair = type { i8, <2 x float> }
%node = type <{ i16, %node addrspace(4)* }>
%image = type opaque

@text = private addrspace(4) constant [3 x i8] c"ab\00"
@bytes = internal addrspace(4) constant [3 x i8] c"\FF\00\80", align 16
@0 = private addrspace(4) constant [2 x double] [double 0.5, double -2.0]
@pairs = addrspace(4) constant [2 x %pair] [%pair { i8 -1, <2 x float> <float 1.0, float undef> }, %pair zeroinitializer]
@ring = addrspace(4) constant %node <{ i16 7, %node addrspace(4)* @ring }>
@letter = addrspace(4) constant i8 addrspace(4)* getelementptr inbounds ([3 x i8], [3 x i8] addrspace(4)* @text, i32 0, i32 1)
@after = addrspace(4) constant i32 add (i32 ptrtoint ([3 x i8] addrspace(4)* @bytes to i32), i32 2)
@shared = addrspace(3) global [4 x i32] undef
@unreached = addrspace(4) constant fp128 0xL00000000000000000000000000000001

define amdgpu_kernel void @arithmetic(i32 addrspace(1)* noalias %out, i32 %x, i32 %y, float %f, i64 %long) #0 !reqd_work_group_size !0 {
  %a = add nsw i32 %x, -5
  %b = sub nuw i32 %a, %y
  %c = mul nuw nsw i32 %b, %x
  %d = udiv exact i32 %c, %y
  %e = sdiv i32 %d, %x
  %g = urem i32 %e, %y
  %h = srem i32 %g, %x
  %i = shl nuw i32 %h, %y
  %j = lshr i32 %i, %x
  %k = ashr i32 %j, %y
  %l = and i32 %k, %x
  %m = or i32 %l, %y
  %n = xor i32 %m, -2147483648
  %p = sitofp i32 %n to float
  %q = fadd reassoc float %p, %f
  %r = fsub contract float %q, 0x3FB99999A0000000
  %s = fmul nnan ninf float %r, %f
  %t = fdiv arcp float %s, %f
  %u = frem afn float %t, %f
  %v = fneg fast float %u
  %narrow = fptrunc float %v to half
  %doubled = fadd half %narrow, 0xH3C01
  %w = fpext half %doubled to float
  %root = call afn float @llvm.sqrt.f32(float %w)
  %is_less = fcmp nnan ult float %root, %f
  %z = fptoui float %root to i32
  %least = xor i64 %long, -9223372036854775808
  %wide = sext i64 %least to i96
  %sum = add i96 %wide, -18446744073709551617
  %top = lshr i96 %sum, 48
  %low = trunc i96 %top to i32
  %is_above = icmp sge i32 %low, %z
  %is_below = icmp ult i32 %low, %x
  %both = and i1 %is_above, %is_below
  %either = select i1 %is_less, i1 true, i1 %both
  %frozen = freeze i1 %either
  %result = zext i1 %frozen to i32
  store volatile i32 %result, i32 addrspace(1)* %out, align 2
  ret void
}

; %later and %place are used before they are defined.
define amdgpu_kernel void @control(i32 addrspace(1)* %out, i32 %x) {
entry:
  br label %define

use:
  %chosen = select i1 %is_odd, i32 %later, i32 %x
  store i32 %chosen, i32 addrspace(1)* %place
  switch i32 %later, label %never [ i32 0, label %done
                                    i32 -9, label %define ]

define:
  %count = phi i32 [ 0, %entry ], [ %chosen, %use ]
  %later = add i32 %count, %x
  %is_odd = trunc i32 %later to i1
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %count
  br i1 %is_odd, label %done, label %use

never:
  unreachable

done:
  ret void
}

define amdgpu_kernel void @memory(i32 addrspace(1)* %out, %pair addrspace(4)* byref(%pair) align 16 %given, i32 addrspace(3)* align 8 %scratch, i32 %x) {
  %one = alloca %pair, align 32, addrspace(5)
  %many = alloca i8, i32 32, align 4, addrspace(5)
  %from = bitcast [2 x %pair] addrspace(4)* @pairs to i8 addrspace(4)*
  call void @llvm.memcpy.p5i8.p4i8.i32(i8 addrspace(5)* align 4 %many, i8 addrspace(4)* align 8 %from, i32 32, i1 false)
  %whole = load %pair, %pair addrspace(4)* %given
  %lanes = extractvalue %pair %whole, 1
  %more = shufflevector <2 x float> %lanes, <2 x float> <float 2.0, float 3.0>, <3 x i32> <i32 3, i32 undef, i32 0>
  %lane = extractelement <3 x float> %more, i32 %x
  %changed = insertelement <2 x float> %lanes, float %lane, i32 1
  %again = insertvalue %pair %whole, <2 x float> %changed, 1
  store %pair %again, %pair addrspace(5)* %one
  %first = call i8 @"first of"(%pair addrspace(5)* byval(%pair) %one)
  %cell = getelementptr inbounds [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i8 %first
  %old = atomicrmw nand i32 addrspace(3)* %cell, i32 %x seq_cst
  %older = atomicrmw umin i32 addrspace(3)* %scratch, i32 %old monotonic
  %swap = cmpxchg i32 addrspace(1)* %out, i32 %older, i32 1 acq_rel monotonic
  fence syncscope("workgroup") release
  %seen = load atomic i32, i32 addrspace(4)* @after acquire, align 4
  %was = extractvalue { i32, i1 } %swap, 0
  %total = add i32 %was, %seen
  store atomic i32 %total, i32 addrspace(1)* %out monotonic, align 4
  %a = load volatile i8 addrspace(4)*, i8 addrspace(4)* addrspace(4)* @letter
  %b = load volatile %node, %node addrspace(4)* @ring
  %c = load volatile [2 x double], [2 x double] addrspace(4)* @0
  ret void
}

define internal i8 @"first of"(%pair addrspace(5)* byval(%pair) %pair) {
  %member = getelementptr %pair, %pair addrspace(5)* %pair, i32 0, i32 0
  %first = load i8, i8 addrspace(5)* %member
  ret i8 %first
}

define amdgpu_kernel void @images(%image addrspace(1)* %in, i8 addrspace(4)* %sampler, %image addrspace(1)* %out) !kernel_arg_type !1 !kernel_arg_base_type !2 !kernel_arg_access_qual !3 {
  ret void
}

define void @unreached_function() {
  call void asm "nop", ""()
  ret void
}

declare float @llvm.sqrt.f32(float)
declare void @llvm.memcpy.p5i8.p4i8.i32(i8 addrspace(5)*, i8 addrspace(4)*, i32, i1)

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,32" "target-cpu"="cayman" "valueless" }

!0 = !{i32 4, i32 2, i32 8}
!1 = !{!"picture", !"sampler_t", !"image3d_t"}
!2 = !{!"image2d_t", !"sampler_t", !"image3d_t"}
!3 = !{!"read_only", !"none", !"write_only"}
