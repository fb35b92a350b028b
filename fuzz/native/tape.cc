// Any units are safe to read as a value's tape, and a string on a tape is written as JSON.stringify writes it.
#include <cmath>

#include "harness.h"
#include "json/value_tape.h"
#include "reference_text.h"

namespace airlock::fuzz {
namespace {

using json::ValueTape;
using Output = std::optional<std::string>;

Output Write(std::u16string_view units, std::u16string_view long_strings) {
  // Exactly the promised padding, so that ASan sees a read beyond it.
  const auto padded = [](std::u16string_view text) {
    std::vector<char16_t> copy(text.size() + json::kPadding, u'"');
    text.copy(copy.data(), text.size());
    return copy;
  };
  const std::vector<char16_t> tape = padded(units), strings = padded(long_strings);
  json::Growable<char> out;
  const bool is_whole = json::WriteValue({{tape.data(), units.size()}, {strings.data(), long_strings.size()}}, out);
  return is_whole ? Output(out.view()) : std::nullopt;
}

std::string Stringify(std::u16string_view units) {
  std::string written;
  for (size_t at = 0; at < units.size(); ++at) {
    char32_t code = units[at];
    if (code >> 10 == 0x36 && at + 1 < units.size() && units[at + 1] >> 10 == 0x37) {
      code = 0x10000 + (code - 0xD800) * 0x400 + (units[++at] - 0xDC00u);
    }
    char escape[9];
    std::snprintf(escape, sizeof escape, "\"\\u%04x\"", static_cast<unsigned>(code & 0xFFFF));
    const std::string quoted = IsSurrogate(code) ? escape : Quote(ToUtf8({&code, 1}));
    written += quoted.substr(1, quoted.size() - 2);
  }
  return '"' + written + '"';
}

void CheckString(const std::u16string& text) {
  const std::string expected = Stringify(text);
  const auto length = static_cast<char16_t>(text.size());
  const std::u16string tape =
      std::u16string{ValueTape::kLongString, length, 0, u',', ValueTape::kShortString, length} + text;
  REQUIRE(SameOnEveryKernel([&] { return Write(tape + char16_t{ValueTape::kEnd}, text); }) ==
          expected + ',' + expected);
  REQUIRE(!Write(tape, text));
}

void CheckNumber(std::u16string_view bits) {
  const auto number = LoadWord<double>(bits.data());
  if (!std::isfinite(number)) return;
  const Output text = Write(char16_t{ValueTape::kNumber} + std::u16string(bits) + char16_t{ValueTape::kEnd}, u"");
  REQUIRE(text && std::strtod(text->c_str(), nullptr) == number);
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  std::u16string units(input.size() / 2, 0);
  input.copy(reinterpret_cast<char*>(units.data()), 2 * units.size());
  SameOnEveryKernel([&] { return Write(units, units); });
  CheckString(units);
  CheckString(ToUtf16(CharactersOf(input)));
  if (units.size() >= 4) CheckNumber(units.substr(choices.Below(units.size() - 3), 4));
}

}  // namespace airlock::fuzz
