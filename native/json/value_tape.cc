#include "json/value_tape.h"

#include "json/number.h"
#include "json/utf16.h"

namespace airlock::json {
namespace {

template <typename Word>
AIRLOCK_INLINE bool Take(std::u16string_view& units, Word& word) {
  constexpr size_t kUnits = sizeof word / sizeof(char16_t);
  if (units.size() < kUnits) return false;
  word = LoadWord<Word>(units.data());
  units.remove_prefix(kUnits);
  return true;
}

AIRLOCK_INLINE bool WriteNumber(std::u16string_view& units, Growable<char>& out) {
  double number;
  if (!Take(units, number)) return false;
  out.Pop(kLongestDouble - WriteDouble(number, out.Extend(kLongestDouble)));
  return true;
}

template <typename Length>
AIRLOCK_INLINE bool WriteString(std::u16string_view& units, std::u16string_view& source, Growable<char>& out) {
  Length length;
  if (!Take(units, length) || length > source.size()) return false;
  AppendQuoted({source.data(), length}, out);
  source.remove_prefix(length);
  return true;
}

}  // namespace

bool WriteValue(ValueTape tape, Growable<char>& out) {
  out.Truncate(0);
  for (char16_t unit; Take(tape.units, unit);) {
    if (unit > ValueTape::kEnd) {
      out.Push(static_cast<char>(unit));
    } else if (unit == ValueTape::kShortString) {
      if (!WriteString<uint16_t>(tape.units, tape.units, out)) return false;
    } else if (unit == ValueTape::kLongString) {
      if (!WriteString<uint32_t>(tape.units, tape.long_strings, out)) return false;
    } else if (unit == ValueTape::kEnd) {
      return true;
    } else if (!WriteNumber(tape.units, out)) {
      return false;
    }
  }
  return false;
}

}  // namespace airlock::json
