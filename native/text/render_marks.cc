#include "text/render_marks.h"

#include <array>

#define AIRLOCK_KERNEL_SOURCE "text/render_marks_inl.h"
#include "simd/each_kernel.h"

namespace airlock::text {

MarkFunction ActiveMarkFunction() { return AIRLOCK_DISPATCH(Mark); }
MarkFunction ActiveHiddenMarkFunction() { return AIRLOCK_DISPATCH(MarkHidden); }

}  // namespace airlock::text
