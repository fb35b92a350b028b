#include "json/quote.h"

#include <bit>

#include "json/escape.h"

#define AIRLOCK_KERNEL_SOURCE "json/quote_inl.h"
#include "simd/each_kernel.h"

namespace airlock::json {

void AppendQuoted(std::string_view text, Growable<char>& out) {
  const auto find = AIRLOCK_DISPATCH(FindEscape);
  out.Push('"');
  size_t copied = 0;
  for (size_t position = find(text, 0); position < text.size(); position = find(text, copied)) {
    out.Append(text.substr(copied, position - copied));
    out.Pop(kLongestEscape - WriteEscape(text[position], out.Extend(kLongestEscape)));
    copied = position + 1;
  }
  out.Append(text.substr(copied));
  out.Push('"');
}

}  // namespace airlock::json
