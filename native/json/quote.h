#pragma once

#include <string_view>

#include "json/growable.h"

namespace airlock::json {

// Appends valid UTF-8 as a JSON string in RFC 8785 form.
void AppendQuoted(std::string_view text, Growable<char>& out);

}  // namespace airlock::json
