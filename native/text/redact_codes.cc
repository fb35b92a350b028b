// Identifiers that mix letters and digits: IBANs, passports, some national ids, and email addresses.
#include <algorithm>
#include <array>

#include "text/redact_recognisers.h"

namespace airlock::text {
namespace {

using namespace chars;

// Each country of the ISO 13616 registry, with the length of its IBANs.
constexpr std::string_view kIbanCountries =
    "AD24AE23AL28AT20AZ28BA20BE16BG22BH22BI27BR29BY28CH21CR22CY28CZ24DE22DJ27DK18DO28EE20EG29ES24FI18FK18FO18FR27GB22"
    "GE22GI23GL18GR27GT28HN28HR21HU28IE22IL23IQ23IS26IT27JO30KW30KZ20LB28LC32LI21LT20LU20LV21LY25MC27MD24ME22MK19MN20"
    "MR27MT31MU30NI28NL18NO15OM23PK24PL28PS29PT25QA29RO24RS22RU33SA24SC31SD18SE24SI19SK24SM27SO23ST25SV28TL23TN24TR26"
    "UA29VA22VG24XK20YE30";

constexpr size_t CountryIndex(char first, char second) {
  return static_cast<size_t>((ToLower(first) - 'a') * 26 + ToLower(second) - 'a');
}

constexpr auto kIbanLengths = [] {
  std::array<uint8_t, 26 * 26> lengths{};
  for (std::string_view rest = kIbanCountries; !rest.empty(); rest.remove_prefix(4)) {
    lengths[CountryIndex(rest[0], rest[1])] = static_cast<uint8_t>((rest[2] - '0') * 10 + rest[3] - '0');
  }
  return lengths;
}();

uint64_t AppendMod97(uint64_t number, char c) {
  if (number >> 56 != 0) number %= 97;
  return IsDigit(c) ? number * 10 + static_cast<uint64_t>(c - '0')
                    : number * 100 + static_cast<uint64_t>(ToLower(c) - 'a' + 10);
}

// In a shape, 'A' is a capital, '9' a digit and ' ' a space that may be left out. Returns the end, or 0.
size_t EndOfShape(std::string_view text, size_t position, std::string_view shape) {
  for (const char expected : shape) {
    const char c = At(text, position);
    if (expected != ' ' && !(expected == 'A' ? IsUpper(c) : IsDigit(c))) return 0;
    if (expected != ' ' || c == ' ') ++position;
  }
  return IsAlnum(At(text, position)) ? 0 : position;
}

size_t EndOfBritishInsuranceNumber(std::string_view text, size_t start) {
  const size_t end = EndOfShape(text, start, "AA 99 99 99 A");
  if (end == 0 || !StartsWord(text, start) || text[end - 1] > 'D') return 0;
  return IsOneOf(text[start], "DFIQUV") || IsOneOf(text[start + 1], "DFIOQUV") ? 0 : end;
}

// A DNI, or an NIE, whose first letter stands for a digit.
bool IsSpanishId(std::string_view word) {
  if (word.size() != 9 || EndOfShape(word, 1, "9999999A") == 0) return false;
  if (!IsDigit(word[0]) && !IsOneOf(word[0], "XYZ")) return false;
  int number = word[0] - (IsDigit(word[0]) ? '0' : 'X');
  for (const char digit : word.substr(1, 7)) number = number * 10 + digit - '0';
  return word[8] == "TRWAGMYFPDXBNJZSQVHLCKE"[number % 23];
}

// Accented Latin, Greek and Cyrillic letters. Scripts without spaces are left out, or an address would take in the
// sentence around it.
constexpr bool StartsTwoByteLetter(char c) {
  return static_cast<uint8_t>(c) >= 0xC3 && static_cast<uint8_t>(c) <= 0xD5;
}

size_t StartOfMailbox(std::string_view text, size_t at_sign) {
  size_t start = at_sign;
  while (true) {
    const char c = At(text, start - 1);
    if ((IsTokenChar(c) && !IsEscapeLetter(text, start - 1)) || c == '.' || c == '+' || c == '%' ||
        (c == '\'' && IsLetter(At(text, start - 2)))) {
      start -= 1;
    } else if (StartsTwoByteLetter(At(text, start - 2))) {
      start -= 2;
    } else {
      return SkipForward(text, start, [](char first) { return IsOneOf(first, ".-+"); });
    }
  }
}

size_t EndOfDomainLabel(std::string_view text, size_t position) {
  while (true) {
    const char c = At(text, position);
    if (!IsAlnum(c) && c != '-' && !StartsTwoByteLetter(c)) return position;
    position += StartsTwoByteLetter(c) ? 2u : 1u;
  }
}

// What follows the '@' in "logo@2x.png" or "react@18.2.0-rc.next" is not a domain.
bool IsScaleOrVersion(std::string_view domain) {
  if (domain.starts_with('v')) domain.remove_prefix(1);
  const size_t digits = SkipForward(domain, 0, IsDigit);
  if (digits == 0) return false;
  return (digits == 1 && HasAt(domain, 1, "x.")) ||
         (At(domain, digits) == '.' && (IsDigit(At(domain, digits + 1)) || At(domain, digits + 1) == 'x'));
}

}  // namespace

Identifier FindIban(std::string_view text, size_t first_digit) {
  const size_t start = first_digit - 2;
  if (!IsLetter(At(text, start)) || !IsLetter(text[start + 1]) || !IsDigit(At(text, start + 3))) return {};
  const size_t length = kIbanLengths[CountryIndex(text[start], text[start + 1])];
  if (length == 0 || !StartsWord(text, start)) return {};

  uint64_t number = 0;
  size_t end = start + 4;
  for (size_t read = 4; read < length; ++read, ++end) {
    if (IsOneOf(At(text, end), " -")) {
      end += 1;
    } else if (HasAt(text, end, "\xC2\xA0")) {
      end += 2;
    }
    if (!IsAlnum(At(text, end))) return {};
    number = AppendMod97(number, text[end]);
  }
  for (const char c : text.substr(start, 4)) number = AppendMod97(number, c);
  return number % 97 == 1 && !IsAlnum(At(text, end)) ? Identifier{start, end, Kind::kIban} : Identifier{};
}

Identifier FindLetteredId(const Subject& subject, size_t first_digit) {
  const std::string_view text = subject.text;
  size_t start = SkipBack(text, first_digit, IsLetter);
  if (IsEscapeLetter(text, start)) ++start;
  const std::string_view word = text.substr(start, SkipForward(text, first_digit, IsAlnum) - start);

  const size_t letters = At(text, first_digit - 1) == ' ' ? first_digit - 3 : start;
  Identifier by_shape{letters, EndOfBritishInsuranceNumber(text, letters), Kind::kNationalId};
  const bool is_italian_code = word.size() == 16 && EndOfShape(word, 0, "AAAAAA99A99A999A") != 0;
  if (is_italian_code || IsSpanishId(word)) by_shape = {start, start + word.size(), Kind::kNationalId};
  if (by_shape) return subject.LabelBefore(by_shape.start) == Label::kReference ? Identifier{} : by_shape;

  if (word.size() < 6 || word.size() > 18) return {};
  const auto digits = static_cast<size_t>(std::ranges::count_if(word, IsDigit));
  if (digits < 4 || (digits == word.size() && digits != 9)) return {};
  // As in "the passport of Ann Lee is X1234567".
  constexpr int kWordsBetween = 3;
  const Label label = subject.LabelBefore(start, kWordsBetween);
  if (label == Label::kPassport && word.size() <= 10) return {start, start + word.size(), Kind::kPassport};
  return label == Label::kNationalId ? Identifier{start, start + word.size(), Kind::kNationalId} : Identifier{};
}

Identifier FindEmail(std::string_view text, size_t at_sign) {
  size_t end = 0;
  for (size_t dot = EndOfDomainLabel(text, at_sign + 1); dot > at_sign + 1 && At(text, dot) == '.';) {
    const size_t label_end = EndOfDomainLabel(text, dot + 1);
    if (label_end == dot + 1) break;
    if (label_end - dot > 2 && !IsDigit(text[dot + 1]) && !IsDigit(text[dot + 2])) end = label_end;
    dot = label_end;
  }
  if (end == 0 || IsScaleOrVersion(text.substr(at_sign + 1))) return {};
  end = SkipBack(text, end, [](char c) { return c == '-'; });
  const size_t start = StartOfMailbox(text, at_sign);
  const bool is_git_remote = text.substr(start, at_sign - start) == "git" && IsOneOf(At(text, end), ":/");
  return start == at_sign || is_git_remote ? Identifier{} : Identifier{start, end, Kind::kEmail};
}

}  // namespace airlock::text
