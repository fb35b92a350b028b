// Makes a JSON text safe to stand between the seal's delimiters.
#pragma once

#include <string>
#include <string_view>

namespace airlock::text {

// Writes the first character of every closing tag, role tag and model control token as a \u escape, so the JSON keeps
// its value and no tokenizer sees the token. Returns `json` itself when it holds none, and otherwise `scratch`.
std::string_view DisarmMarkup(std::string_view json, std::string& scratch);

}  // namespace airlock::text
