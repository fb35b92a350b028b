// Turns what lib/json/value-tape.ts recorded of a JavaScript value into JSON text.
#pragma once

#include <string_view>

#include "json/growable.h"

namespace airlock::json {

// Both texts must be padded by kPadding units.
struct ValueTape {
  // Any unit but these stands for itself, and is ASCII.
  enum Mark : char16_t {
    // Then a finite double.
    kNumber,
    // Then its length in one unit, and its units.
    kShortString,
    // Then its length in two units. Its units are the next of `long_strings`.
    kLongString,
    kEnd,
  };

  std::u16string_view units;
  std::u16string_view long_strings;
};

// Replaces `out` by what JSON.stringify would give, in UTF-8. False if either text runs out before kEnd.
bool WriteValue(ValueTape tape, Growable<char>& out);

}  // namespace airlock::json
