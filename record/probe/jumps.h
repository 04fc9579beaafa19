/* Control that leaves a probe or an instrumented function without returning: a longjmp, an
 * exception, or the cancellation of the thread. */
#ifndef MEDEA_RECORD_JUMPS_H
#define MEDEA_RECORD_JUMPS_H
#include <unwind.h>

/** The unwinder calls this for a function that holds MEDEA_RELEASE_IF_UNWOUND. */
_Unwind_Reason_Code medea_jumps_personality(int version, _Unwind_Action actions,
                                            _Unwind_Exception_Class kind,
                                            struct _Unwind_Exception *exception,
                                            struct _Unwind_Context *context);

/** Releases the thread if an exception leaves the function that this stands in. The compiler's
 * `cleanup` would do the same, but would force our libgcc_s on programs that bring a newer one. */
#define MEDEA_RELEASE_IF_UNWOUND() __asm__(".cfi_personality 0x1b, medea_jumps_personality")

#endif
