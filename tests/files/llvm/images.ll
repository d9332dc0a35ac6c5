; Images and samplers as clang passes them. The sampler is an argument in one work-item and inline in the other.
; launch: global 2
; launch: image rg i16[2x1] -1 2 -3 4
; launch: sampler clamp
; launch: image rgba i32[2x1] undefined
; launch: expect 0 0 2 -1  -3 4 2 -3
declare i32 @llvm.r600.read.tidig.x()
declare ptr addrspace(4) @__translate_sampler_initializer(i32)
declare <4 x i32> @_Z11read_imagei14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(4), ptr addrspace(4), <2 x i32>)
declare <4 x i32> @_Z11read_imagei14ocl_image2d_roDv2_i(ptr addrspace(4), <2 x i32>)
declare <2 x i32> @_Z13get_image_dim14ocl_image2d_wo(ptr addrspace(4))
declare void @_Z12write_imagei14ocl_image2d_woDv2_iDv4_i(ptr addrspace(4), <2 x i32>, <4 x i32>)

define <4 x i32> @beyond(ptr addrspace(4) %image, ptr addrspace(4) %sampler) {
  %texel = call <4 x i32> @_Z11read_imagei14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(4) %image, ptr addrspace(4) %sampler, <2 x i32> <i32 5, i32 0>)
  ret <4 x i32> %texel
}

define amdgpu_kernel void @images(ptr addrspace(4) %from, ptr addrspace(4) %given, ptr addrspace(4) %to) !kernel_arg_access_qual !0 !kernel_arg_type !1 !kernel_arg_base_type !2 {
  %id = call i32 @llvm.r600.read.tidig.x()
  %is_first = icmp eq i32 %id, 0
  %edge = call ptr addrspace(4) @__translate_sampler_initializer(i32 18)
  %sampler = select i1 %is_first, ptr addrspace(4) %given, ptr addrspace(4) %edge
  %far = call <4 x i32> @beyond(ptr addrspace(4) %from, ptr addrspace(4) %sampler)
  %place = insertelement <2 x i32> zeroinitializer, i32 %id, i32 0
  %own = call <4 x i32> @_Z11read_imagei14ocl_image2d_roDv2_i(ptr addrspace(4) %from, <2 x i32> %place)
  %size = call <2 x i32> @_Z13get_image_dim14ocl_image2d_wo(ptr addrspace(4) %to)
  %width = extractelement <2 x i32> %size, i32 0
  %both = shufflevector <4 x i32> %far, <4 x i32> %own, <4 x i32> <i32 0, i32 1, i32 2, i32 4>
  %texel = insertelement <4 x i32> %both, i32 %width, i32 2
  call void @_Z12write_imagei14ocl_image2d_woDv2_iDv4_i(ptr addrspace(4) %to, <2 x i32> %place, <4 x i32> %texel)
  ret void
}

!0 = !{!"read_only", !"none", !"write_only"}
!1 = !{!"picture_t", !"sampler_t", !"image2d_t"}
!2 = !{!"image2d_t", !"sampler_t", !"image2d_t"}
