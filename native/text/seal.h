// Puts a JSON text between delimiters that it cannot close.
#pragma once

#include <string_view>

#include "json/growable.h"

namespace airlock::text {

// Writes three lines: the opening tag with `attributes`, the body, and the closing tag. Both tags carry 128 bits of the
// body's SHA-256. The body is `json` with a \u escape for the first character of every closing tag, role tag and model
// control token, so it keeps its value and no tokenizer sees the token.
void Seal(std::string_view json, std::string_view attributes, json::Growable<char>& sealed);

}  // namespace airlock::text
