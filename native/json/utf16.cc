#include "json/utf16.h"

#include "json/escape.h"
#include "json/utf8.h"

namespace airlock::json {
namespace {

AIRLOCK_INLINE void DecodeCharacter(const uint8_t*& at, char16_t*& out) {
  const uint32_t lead = at[0];
  if (lead < 0x80) {
    *out++ = static_cast<char16_t>(lead);
    at += 1;
  } else if (lead < 0xE0) {
    *out++ = static_cast<char16_t>((lead & 0x1F) << 6 | (at[1] & 0x3Fu));
    at += 2;
  } else if (lead < 0xF0) {
    *out++ = static_cast<char16_t>(lead << 12 | (at[1] & 0x3Fu) << 6 | (at[2] & 0x3Fu));
    at += 3;
  } else {
    const uint32_t code = (lead & 0x07) << 18 | (at[1] & 0x3Fu) << 12 | (at[2] & 0x3Fu) << 6 | (at[3] & 0x3Fu);
    *out++ = static_cast<char16_t>(0xD800 + ((code - 0x10000) >> 10));
    *out++ = static_cast<char16_t>(0xDC00 + (code & 0x3FF));
    at += 4;
  }
}

// Returns the size.
template <bool kEscapes>
AIRLOCK_INLINE size_t EncodeCharacter(const char16_t*& at, const char16_t* end, char* out) {
  const char16_t unit = *at++;
  if (kEscapes && NeedsEscape(unit)) return WriteEscape(static_cast<char>(unit), out);
  if ((unit & 0xF800) != 0xD800) return WriteUtf8(unit, out);
  if (unit >= 0xDC00 || at == end || (*at & 0xFC00) != 0xDC00) {
    return kEscapes ? WriteCodeUnit(unit, out) : WriteUtf8(0xFFFD, out);
  }
  return WriteUtf8(0x10000 + ((unit - 0xD800u) << 10) + (*at++ - 0xDC00u), out);
}

}  // namespace
}  // namespace airlock::json

#define AIRLOCK_KERNEL_SOURCE "json/utf16_inl.h"
#include "simd/each_kernel.h"

namespace airlock::json {

void DecodeUtf8(std::string_view text, Growable<char16_t>& out) {
  out.Truncate(0);
  char16_t* const units = out.Extend(text.size());
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  out.Truncate(static_cast<size_t>(AIRLOCK_DISPATCH(WidenUtf8)(bytes, bytes + text.size(), units) - units));
}

void EncodeUtf8(const Growable<char16_t>& units, Growable<char>& out) {
  out.Truncate(0);
  char* const bytes = out.Extend(3 * units.size());
  out.Truncate(static_cast<size_t>(AIRLOCK_DISPATCH(NarrowUtf16<false>)(units.begin(), units.end(), bytes) - bytes));
}

void AppendQuoted(std::u16string_view units, Growable<char>& out) {
  char* at = out.Extend(kLongestEscape * units.size() + 2);
  *at++ = '"';
  at = AIRLOCK_DISPATCH(NarrowUtf16<true>)(units.data(), units.data() + units.size(), at);
  *at++ = '"';
  out.Truncate(static_cast<size_t>(at - out.begin()));
}

}  // namespace airlock::json
