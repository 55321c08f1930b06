eofcast_layer(kernels core)
# Highway includes each of these files once for every instruction set.
set_target_properties(eofcast_kernels PROPERTIES UNITY_BUILD OFF)
target_link_libraries(eofcast_kernels PRIVATE PkgConfig::libhwy)
# These targets remain: AVX-512, AVX2, NEON and a portable one. The bit after NEON's is NEON without AES, which old
# versions have no name for. Blocks of accumulators need vectors of a known size, which rules out SVE and RISC-V.
target_compile_definitions(eofcast_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|(2*HWY_NEON)|HWY_EMU128|HWY_SCALAR))")
# A value must get the same bits in a vector of any width, so only the multiply-adds that we write are fused.
target_compile_options(eofcast_kernels PRIVATE -ffp-contract=off)
