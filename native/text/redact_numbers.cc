// Identifiers made of digits and separators: cards, phones and most national ids.
#include <algorithm>
#include <array>
#include <initializer_list>

#include "text/redact_recognisers.h"

namespace airlock::text {
namespace {

using namespace chars;

struct Separator {
  char kind = '\0';
  size_t size = 0;
};

// Word processors and locales write no-break spaces and typographic dashes where a person typed plain ones.
Separator SeparatorAt(std::string_view text, size_t position) {
  const char c = At(text, position);
  if (c == ' ' || c == '-' || c == '.') return {c, 1};
  if (c == '\xC2' && At(text, position + 1) == '\xA0') return {' ', 2};
  if (c != '\xE2' || At(text, position + 1) != '\x80') return {};
  if (IsOneOf(At(text, position + 2), "\x87\x89\xAF")) return {' ', 3};
  return IsOneOf(At(text, position + 2), "\x90\x91\x92\x93") ? Separator{'-', 3} : Separator{};
}

// Groups of digits such as "4111 1111" or "415) 555-2671", as far as the longest identifier could reach.
struct Chain {
  static constexpr size_t kMostDigits = 19;
  static constexpr size_t kMostGroups = 7;
  struct Group {
    size_t end;
    uint8_t size;
    uint8_t digits_so_far;
    char separator;  // The one before this group. Anything with a bracket in it is '('.
  };

  std::string_view text;
  size_t start;
  size_t count = 0;
  std::array<Group, kMostGroups> groups;
  std::array<char, kMostDigits> digits;

  Chain(std::string_view source, size_t first_digit) : text(source), start(first_digit) {
    size_t total = 0;
    char separator = '\0';
    for (size_t position = start; count < kMostGroups && IsDigit(At(text, position));) {
      const size_t before = total;
      for (; IsDigit(At(text, position)); ++position) {
        if (total == kMostDigits) return;
        digits[total++] = text[position];
      }
      groups[count++] = {position, static_cast<uint8_t>(total - before), static_cast<uint8_t>(total), separator};
      const bool closes = At(text, position) == ')';
      const Separator next = SeparatorAt(text, position + closes);
      position += closes + next.size;
      const bool opens = At(text, position) == '(';
      position += opens;
      separator = closes || opens ? '(' : next.kind;
    }
  }

  size_t Total(size_t taken) const { return taken == 0 || count == 0 ? 0 : groups[taken - 1].digits_so_far; }
  std::string_view Digits(size_t taken) const { return {digits.data(), Total(taken)}; }
  Identifier Take(size_t taken, Kind kind) const { return {start, groups[taken - 1].end, kind}; }

  // False when the number goes on after `taken` groups: into a word, a decimal, a longer code or a time of day.
  bool EndsAfter(size_t taken) const {
    const size_t end = groups[taken - 1].end;
    const char next = At(text, end);
    if (IsAlnum(next)) return (next == 'x' && IsDigit(At(text, end + 1)));  // A phone's extension.
    return !(IsDigit(At(text, end + 1)) &&
             (next == '-' || next == '.' || (next == ':' && groups[taken - 1].size <= 2)));
  }

  bool StartsWith(std::initializer_list<uint8_t> sizes) const {
    return sizes.size() <= count && std::equal(sizes.begin(), sizes.end(), groups.begin(),
                                               [](uint8_t size, const Group& group) { return size == group.size; });
  }

  bool HasOneSeparator(size_t taken, std::string_view allowed) const {
    for (size_t i = 2; i < taken; ++i) {
      if (groups[i].separator != groups[1].separator) return false;
    }
    return IsOneOf(groups[1].separator, allowed);
  }

  bool Is(std::initializer_list<uint8_t> sizes, std::string_view separators) const {
    return StartsWith(sizes) && HasOneSeparator(sizes.size(), separators) && EndsAfter(sizes.size());
  }
};

int Value(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

// The ranges of Visa, Mastercard, Mir, Amex, JCB, Diners, Discover and UnionPay, at their usual lengths.
bool HasCardIssuer(std::string_view digits) {
  const int two = Value(digits.substr(0, 2));
  const int four = Value(digits.substr(0, 4));
  if (digits.size() == 14) return two == 30 || two == 36 || two == 38;
  if (digits.size() == 15) return two == 34 || two == 37;
  return (two >= 40 && two <= 55) || (four >= 2200 && four <= 2720) || two == 35 || (two >= 60 && two <= 65);
}

Identifier FindCard(const Subject& subject, const Chain& chain) {
  size_t taken = 0;
  if (chain.Is({4, 4, 4, 4, 3}, " -") && IsCardNumber(chain.Digits(5))) {
    taken = 5;
  } else if (chain.Is({4, 4, 4, 4}, " -.") || chain.Is({4, 4, 4, 3}, " -")) {
    taken = 4;
  } else if (chain.Is({4, 6, 5}, " -") || chain.Is({4, 6, 4}, " -")) {
    taken = 3;
  } else if (chain.Total(1) >= 13 && chain.EndsAfter(1)) {
    taken = 1;
  }
  const std::string_view digits = chain.Digits(taken);
  if (!IsCardNumber(digits)) return {};
  // One number in ten passes the checksum, so a bare one also needs a card's length and issuer, and no other name.
  const Label label = subject.LabelBefore(chain.start);
  const bool unnamed_card =
      taken > 1 ? HasCardIssuer(digits)
                : !IsReference(label) && digits.size() >= 14 && digits.size() <= 16 && HasCardIssuer(digits);
  return label == Label::kCard || unnamed_card ? chain.Take(taken, Kind::kCard) : Identifier{};
}

bool IsSocialSecurityNumber(const Chain& chain) {
  if (!chain.Is({3, 2, 4}, "-")) return false;
  const std::string_view digits = chain.Digits(3);
  return Value(digits.substr(0, 3)) != 0 && Value(digits.substr(3, 2)) != 0 && Value(digits.substr(5)) != 0;
}

bool IsBrazilianCpf(const Chain& chain) {
  if (!chain.StartsWith({3, 3, 3, 2}) || chain.groups[3].separator != '-' || !chain.EndsAfter(4)) return false;
  for (size_t checked = 9; checked <= 10; ++checked) {
    size_t sum = 0;
    for (size_t i = 0; i < checked; ++i) sum += static_cast<size_t>(chain.digits[i] - '0') * (checked + 1 - i);
    if (sum * 10 % 11 % 10 != static_cast<size_t>(chain.digits[checked] - '0')) return false;
  }
  return true;
}

// Eighteen characters: a region, a date of birth, a serial and an ISO 7064 check character, which can be X.
bool IsChineseResidentId(std::string_view text, size_t start) {
  const std::string_view id = text.substr(start, 18);
  if (id.size() < 18 || IsAlnum(At(text, start + 18))) return false;
  const int year = Value(id.substr(6, 4));
  const int month = Value(id.substr(10, 2));
  const int day = Value(id.substr(12, 2));
  if (year < 1900 || year > 2099 || month < 1 || month > 12 || day < 1 || day > 31) return false;
  int sum = 0;
  for (const char c : id) sum = (sum * 2 + (ToLower(c) == 'x' ? 10 : c - '0')) % 11;
  return sum == 1;
}

bool IsDate(const Chain& chain) {
  const auto is_year = [&](size_t from) {
    const int century = Value({chain.digits.data() + from, 2});
    return century == 19 || century == 20;
  };
  if (chain.StartsWith({4, 4})) return is_year(0) && is_year(4);
  if (chain.StartsWith({4, 2, 2})) return is_year(0) && chain.groups[1].separator != ' ';
  return chain.StartsWith({2, 2, 4}) && is_year(4) && chain.groups[1].separator != ' ';
}

// How many groups make a number of `fewest` to `most` digits, leaving out a count or a time that follows it.
size_t GroupsOfNumber(const Chain& chain, size_t fewest, size_t most) {
  size_t best = 0;
  Chain::Group last{};
  for (size_t taken = 1; taken <= chain.count && chain.Total(taken) <= most; ++taken) {
    const Chain::Group& group = chain.groups[taken - 1];
    if (best != 0 && group.separator == ' ' && last.digits_so_far >= 10) {
      const bool same_size = group.size >= last.size;
      if (last.separator != ' ' || (last.digits_so_far >= 11 && !same_size)) break;
    }
    if (group.digits_so_far < fewest || !chain.EndsAfter(taken)) continue;
    best = taken;
    last = group;
  }
  // Dots make a decimal, a version or an address, unless they run through the whole of a phone's usual groups.
  for (size_t i = 1; i < best; ++i) {
    if (chain.groups[i].separator == '.' && (best < 3 || chain.groups[i].size < 2 || last.digits_so_far < 10)) return 0;
  }
  return best;
}

bool IsThousands(const Chain& chain, size_t taken) {
  for (size_t i = 1; i < taken; ++i) {
    if (chain.groups[i].size != 3 || chain.groups[i].separator == '-') return false;
  }
  return chain.groups[0].size <= 3;
}

Identifier FindInternationalPhone(const Chain& chain) {
  const size_t taken = GroupsOfNumber(chain, 8, chain.digits[0] == '1' ? 11 : 15);
  if (taken == 0 || chain.digits[0] == '0' || IsDate(chain)) return {};
  const bool could_be_amount = taken == 1 || IsThousands(chain, taken);
  if (could_be_amount && chain.Total(taken) < 10) return {};
  return {chain.start - 1, chain.groups[taken - 1].end, Kind::kPhone};
}

// The groups of a number written as only phones are: North American, or with a trunk zero.
size_t GroupsOfNationalPhone(const Chain& chain) {
  if (chain.Is({3, 3, 4}, "-.")) return 3;
  if (chain.StartsWith({3, 3, 4}) && chain.groups[1].separator == '(' && chain.EndsAfter(3)) return 3;
  if (chain.StartsWith({1, 3, 3, 4}) && chain.digits[0] == '1' && chain.groups[2].separator != ' ' &&
      chain.EndsAfter(4)) {
    return 4;
  }
  if (chain.digits[0] != '0' || chain.digits[1] == '0') return 0;
  if (chain.Is({2, 2, 2, 2, 2}, " .") && chain.count == 5) return 5;
  if (chain.Is({3, 4, 4}, " -") || chain.Is({4, 3, 4}, " ") || chain.Is({2, 4, 4}, " -")) return 3;
  return chain.Is({5, 6}, " ") ? 2 : 0;
}

Identifier FindByShapeOrLabel(const Subject& subject, const Chain& chain, bool inside_list) {
  if (IsDate(chain)) return {};
  const size_t phone_groups = GroupsOfNationalPhone(chain);
  const size_t id_groups = IsSocialSecurityNumber(chain) ? 3 : IsBrazilianCpf(chain) ? 4 : 0;
  if (inside_list && phone_groups == 0 && id_groups == 0) return {};

  const Label label = subject.LabelBefore(chain.start);
  const auto take = [&](size_t taken, Kind kind) {
    if (taken == 0) return Identifier{};
    Identifier match = chain.Take(taken, kind);
    if (taken > 1 && At(chain.text, chain.groups[0].end) == ')' && At(chain.text, chain.start - 1) == '(')
      --match.start;
    return match;
  };
  // "ID: 123-45-6789" is a person's id, while "order 123-456-7890" is no phone.
  if (id_groups != 0 && label != Label::kReference) return take(id_groups, Kind::kNationalId);
  if (IsReference(label)) return {};
  if (label == Label::kNationalId) return take(GroupsOfNumber(chain, 7, 18), Kind::kNationalId);
  if (label == Label::kPassport) return take(GroupsOfNumber(chain, 6, 10), Kind::kPassport);
  if (phone_groups != 0) return take(phone_groups, Kind::kPhone);
  if (label != Label::kPhone && label != Label::kCall) return {};
  const size_t taken = GroupsOfNumber(chain, 7, 15);
  const bool written_like_phone = taken > 1 ? !IsThousands(chain, taken) : chain.digits[0] == '0';
  return label == Label::kPhone || written_like_phone ? take(taken, Kind::kPhone) : Identifier{};
}

}  // namespace

bool IsCardNumber(std::string_view digits) {
  if (digits.size() < 13 || digits[0] < '2') return false;
  int sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int digit = digits[digits.size() - 1 - i] - '0';
    sum += i % 2 == 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  }
  return sum % 10 == 0;
}

Identifier FindNumber(const Subject& subject, size_t first_digit) {
  const std::string_view text = subject.text;
  const char before = At(text, first_digit - 1);
  const bool follows_digit = IsDigit(At(text, first_digit - 2));
  if (follows_digit && (before == '.' || before == '-')) return {};
  const bool inside_list = follows_digit && before == ' ';
  if (inside_list && !(IsDigit(At(text, first_digit + 1)) && IsDigit(At(text, first_digit + 2)))) return {};

  const Chain chain(text, first_digit);
  if (chain.Total(chain.count) < 6) return {};
  if (before == '+' && !follows_digit) {
    if (const Identifier phone = FindInternationalPhone(chain)) return phone;
  }
  if (const Identifier card = FindCard(subject, chain)) return card;
  if (chain.Total(1) >= 17 && IsChineseResidentId(text, first_digit) &&
      subject.LabelBefore(first_digit) != Label::kReference) {
    return {first_digit, first_digit + 18, Kind::kNationalId};
  }
  return FindByShapeOrLabel(subject, chain, inside_list);
}

}  // namespace airlock::text
