#pragma once

#include <string_view>

#include "json/growable.h"

namespace airlock::json {

// Replaces `out` by the text, which must be valid UTF-8. Several times faster than V8's decoder, which has to check it.
void DecodeUtf8(std::string_view text, Growable<char16_t>& out);

// Replaces `out` by the text. A lone surrogate becomes U+FFFD.
void EncodeUtf8(const Growable<char16_t>& units, Growable<char>& out);

// Appends the text, which must be padded, as a JSON string. A lone surrogate becomes an escape, as in JSON.stringify.
void AppendQuoted(std::u16string_view units, Growable<char>& out);

}  // namespace airlock::json
