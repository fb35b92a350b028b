#pragma once

#include <string_view>

#include "json/nesting.h"
#include "json/number.h"

namespace airlock::json {

// What Parser calls, in document order. Derive from this and hide the members that you need; nothing is virtual.
// Every text is valid UTF-8, is good only during the call, and may be read kPadding bytes past its end.
struct Handler {
  // Without this, String is not called, and values with escapes are checked but not decoded.
  static constexpr bool kWantsStrings = true;

  void BeginObject() {}
  void EndObject() {}
  void BeginArray() {}
  void EndArray() {}
  // Whole and decoded, however the input was split. A key is known to be new. The parser's nesting() has the path.
  void Key(std::string_view) {}
  void String(std::string_view) {}
  // "true", "false" or "null".
  void Literal(std::string_view) {}
  // It fits a double. Any problem returned stops the parser at this number.
  Problem Number(const NumberToken&) { return Problem::kNone; }

  // The rest is for a handler that copies the input as written. From each Resume to the next Suspend the input is
  // contiguous in memory, and every pointer below, like a number's text, points into it.
  void Resume(const char* /*at*/) {}
  void Suspend(const char* /*at*/) {}
  // Whitespace or the byte-order mark.
  void Insignificant(const char* /*begin*/, const char* /*end*/) {}
  // \uXXXX, a pair of those, or \/.
  void LongEscape(const char* /*begin*/, const char* /*end*/, char32_t /*code*/) {}
  void BeginMember(const char* /*quote*/) {}
  // Comes before EndObject, unless the object is empty.
  void EndMembers(const char* /*brace*/, const KeyList&) {}
};

}  // namespace airlock::json
