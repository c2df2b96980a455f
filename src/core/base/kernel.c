#include "core/base/kernel.h"

#include <stdlib.h>
#include <string.h>

/* Written once, when the library is loaded. */
static sl_instruction_set chosen = SL_PORTABLE;

#ifdef SL_X86_KERNELS
__attribute__((constructor)) static void choose_instruction_set(void) {
  const char *cap = getenv("SOBOLAB_KERNELS");
  __builtin_cpu_init();
  if ((cap && strcmp(cap, "portable") == 0) || !__builtin_cpu_supports("avx2") ||
      !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return;
  chosen = SL_AVX2;
  if (!(cap && strcmp(cap, "avx2") == 0) && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
    chosen = SL_AVX512;
}
#endif

sl_instruction_set sl_kernel_set(void) {
  return chosen;
}
