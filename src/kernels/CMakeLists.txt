pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy)

eofcast_layer(kernels core)
# Highway includes each of these files once for every instruction set.
set_target_properties(eofcast_kernels PROPERTIES UNITY_BUILD OFF)
target_link_libraries(eofcast_kernels PRIVATE PkgConfig::hwy)
# Three targets remain on x86: AVX-512, AVX2 and a portable one. Blocks of accumulators need vectors of a known size,
# which rules out SVE and RISC-V.
target_compile_definitions(eofcast_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# A value must get the same bits in a vector of any width, so only the multiply-adds that we write are fused.
target_compile_options(eofcast_kernels PRIVATE -ffp-contract=off)
