#include "text/redact.h"

#include <algorithm>

#include "text/redact_recognisers.h"

namespace airlock::text {
namespace {

using namespace chars;

class Finder {
 public:
  Finder(std::string_view text, KindSet wanted, Label key, std::vector<Identifier>& matches)
      : subject_{text, key}, wanted_(wanted), matches_(matches) {}

  bool TryWhole() { return (wanted_ & kCredentialKinds) != 0 && Add(FindWholeSecret(subject_)); }

  void TryAnchor(size_t position) {
    if (position < credential_until_) return;
    const char anchor = subject_.text[position];
    if (anchor == '@') {
      if (!Add(FindUrlPassword(subject_.text, position))) Add(FindEmail(subject_.text, position));
      return;
    }
    if ((wanted_ & kCredentialKinds) != 0 && Add(FindCredential(anchor, position))) return;
    if ((wanted_ & kNumberKinds) != 0 && IsDigit(anchor) && position >= digits_read_until_) TryDigits(position);
  }

 private:
  Identifier FindCredential(char anchor, size_t position) {
    const std::string_view text = subject_.text;
    if (anchor == ':' || anchor == '=') return FindAssignedSecret(subject_, position);
    if (anchor == ' ') return FindBearerToken(subject_, position);
    if (anchor == 'B' && HasAt(text, position - 5, "-----BEGIN ")) return FindPrivateKey(text, position);
    const size_t run_start = position + 1 - kLongRun;
    if (position + 1 < kLongRun || IsTokenChar(At(text, run_start - 1))) return {};
    for (size_t i = position; i-- > run_start;) {
      if (!IsTokenChar(text[i])) return {};
    }
    return FindKeyInRun(subject_, run_start);
  }

  void TryDigits(size_t position) {
    const std::string_view text = subject_.text;
    if (IsDigit(At(text, position - 1))) return;
    const bool starts_word = StartsWord(text, position);
    // An identifier of a kind that is switched off is still one thing: no part of it is taken for another kind.
    Identifier match = starts_word ? FindNumber(subject_, position) : FindIban(text, position);
    if (!match) match = FindLetteredId(subject_, position);
    Add(match);
    digits_read_until_ = match ? match.end : SkipForward(text, position, IsAlnum);
  }

  bool Add(Identifier match) {
    if (!match || (wanted_ & SetOf(match.kind)) == 0) return false;
    // A match can reach back over earlier ones, as an address does over the digits before its '@'.
    while (!matches_.empty() && matches_.back().start >= match.start) {
      match.end = std::max(match.end, matches_.back().end);
      matches_.pop_back();
    }
    if (!matches_.empty()) match.start = std::max(match.start, matches_.back().end);
    if (match) matches_.push_back(match);
    digits_read_until_ = std::max(digits_read_until_, match.end);
    if ((SetOf(match.kind) & kCredentialKinds) != 0) credential_until_ = match.end;
    return true;
  }

  Subject subject_;
  const KindSet wanted_;
  std::vector<Identifier>& matches_;
  size_t credential_until_ = 0;
  size_t digits_read_until_ = 0;
};

}  // namespace

void FindIdentifiers(std::string_view text, std::span<const ByteMarks> marks, KindSet wanted, Label key,
                     std::vector<Identifier>& matches) {
  matches.clear();
  Finder finder(text, wanted, key, matches);
  if (finder.TryWhole()) return;
  ForEachMark(marks, &ByteMarks::anchors, [&](size_t position) { finder.TryAnchor(position); });
}

Identifier FindInInteger(std::string_view digits, KindSet wanted, Label key) {
  const size_t size = digits.size();
  if (size < 4 || size > 19) return {};
  const auto whole_if = [&](bool fits, Kind kind) {
    return fits && (wanted & SetOf(kind)) != 0 && std::ranges::all_of(digits, IsDigit) ? Identifier{0, size, kind}
                                                                                       : Identifier{};
  };
  switch (key) {
    case Label::kCard:
      return whole_if(IsCardNumber(digits), Kind::kCard);
    case Label::kPhone:
      return whole_if(size >= 10 && size <= 15, Kind::kPhone);
    case Label::kPassport:
      return whole_if(size >= 6 && size <= 10, Kind::kPassport);
    case Label::kNationalId:
      return whole_if(size >= 7, Kind::kNationalId);
    case Label::kPassword:
      return whole_if(true, Kind::kPassword);
    default:
      return {};
  }
}

}  // namespace airlock::text
