/* Vector kernels: one source, compiled for each instruction set and chosen at run time.

     SL_KERNEL(scale, (size_t n, double by, double *x), (n, by, x)) {
     #pragma omp simd
       for (size_t i = 0; i < n; i++)
         x[i] *= by;
     }

   defines `static void scale(...)`. Helpers that a kernel calls must be SL_INLINE. The
   environment variable SOBOLAB_KERNELS (portable or avx2) caps the choice. */
#ifndef SL_KERNEL_H
#define SL_KERNEL_H

typedef enum { SL_PORTABLE, SL_AVX2, SL_AVX512 } sl_instruction_set;

sl_instruction_set sl_kernel_set(void);

#define SL_INLINE static inline __attribute__((always_inline))

/* Four doubles, read in place from any array: for loops that must keep their sums in registers. */
typedef double sl_quad __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

#if defined(__x86_64__) && !defined(SL_PORTABLE_ONLY)
#define SL_X86_KERNELS 1
#define SL_TARGET_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define SL_TARGET_AVX512                                                                           \
  __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,avx2,fma,bmi,bmi2,popcnt")))
#define SL_KERNEL(name, parameters, arguments)                                                     \
  SL_INLINE void name##_source parameters;                                                         \
  static void name##_portable parameters {                                                         \
    name##_source arguments;                                                                       \
  }                                                                                                \
  SL_TARGET_AVX2 static void name##_avx2 parameters {                                              \
    name##_source arguments;                                                                       \
  }                                                                                                \
  SL_TARGET_AVX512 static void name##_avx512 parameters {                                          \
    name##_source arguments;                                                                       \
  }                                                                                                \
  static void name parameters {                                                                    \
    static __typeof__(name) *const variants[] = {name##_portable, name##_avx2, name##_avx512};     \
    variants[sl_kernel_set()] arguments;                                                           \
  }                                                                                                \
  SL_INLINE void name##_source parameters
#else
#define SL_KERNEL(name, parameters, arguments) static void name parameters
#endif

#endif
