// Redaction finds the same on every kernel and at every alignment, changes nothing else, and cannot be put off.
#include "text/redact.h"

#include "harness.h"
#include "marks.h"
#include "reference_text.h"
#include "text/render_sanitizer.h"

namespace airlock::fuzz {
namespace {

using Found = std::vector<std::tuple<size_t, size_t, text::Kind>>;

constexpr text::KindSet kAllKinds = (1u << std::size(text::kKindNames)) - 1;
constexpr std::string_view kKey = "a key for pseudonyms", kTenant = "acme";

// `indent` spaces go before the text, and are left out of the offsets.
Found Find(std::string_view string, text::KindSet kinds, text::Label label, size_t indent = 0) {
  const Unpadded subject(std::string(indent, ' ').append(string));
  std::vector<text::Identifier> matches;
  text::FindIdentifiers(subject, MarksOf(subject), kinds, label, matches);
  Found found;
  size_t covered = indent;
  for (const auto& [start, end, kind] : matches) {
    REQUIRE(start >= covered && end > start && (kinds & text::SetOf(kind)) != 0);
    REQUIRE(StartsCharacter(subject, start) && StartsCharacter(subject, end));
    found.emplace_back(start - indent, end - indent, kind);
    covered = end;
  }
  return found;
}

std::string Replace(std::string string, const Found& found) {
  text::Pseudonyms pseudonyms(kKey, kTenant);
  for (auto match = found.rbegin(); match != found.rend(); ++match) {
    const auto [start, end, kind] = *match;
    string.replace(start, end - start, pseudonyms.For(kind, Unpadded(string.substr(start, end - start))));
  }
  return string;
}

std::string Sanitize(std::string_view string, text::KindSet kinds, text::Label label) {
  return std::string(text::Sanitizer(kKey, kTenant, kinds).Text(Unpadded(string), label).text);
}

// Whatever comes before or after, a plain identifier in a sentence of its own is still replaced.
void CheckPlanted(const std::string& string, Choices& choices) {
  constexpr std::string_view kPlanted[] = {"ghp_Zq7Lm2Xw9Rt4Vb6Nc8Kd1Fs3Hj5Gp0YuAeIo", "zofia.quist@example.org",
                                           "5555 5555 5555 4444", "GB82WEST12345698765432"};
  const std::string planted(kPlanted[choices.Below(std::size(kPlanted))]);
  if (string.find(planted) != string.npos) return;
  const std::string around = string + ".\nWe were also given this one, " + planted + ", by the desk.\n" + string;
  REQUIRE(Sanitize(around, kAllKinds, text::Label::kNone).find(planted) == std::string::npos);
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  const auto kinds = static_cast<text::KindSet>(choices.OneIn(2) ? kAllKinds : choices.Below(kAllKinds + 1));
  constexpr size_t kLabels = static_cast<size_t>(text::Label::kAuthorization) + 1;
  const auto label = static_cast<text::Label>(choices.OneIn(2) ? 0 : choices.Below(kLabels));
  const std::string raw = ValidUtf8(input), cleaned = Sanitize(raw, 0, text::Label::kNone);

  const Found found = SameOnEveryKernel([&] { return Find(cleaned, kinds, label); });
  REQUIRE(Sanitize(raw, kinds, label) == Replace(cleaned, found));
  REQUIRE(Find(cleaned, kinds, text::Label::kNone, 64) ==
          Find(cleaned, kinds, text::Label::kNone, 65 + choices.Below(63)));
  REQUIRE(text::LabelAtEnd(Unpadded(cleaned), 2) <= text::Label::kAuthorization);
  CheckPlanted(cleaned, choices);
}

}  // namespace airlock::fuzz
