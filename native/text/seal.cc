#include "text/seal.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "hash/sha256.h"
#include "text/redact_chars.h"

#define AIRLOCK_KERNEL_SOURCE "text/seal_inl.h"
#include "simd/each_kernel.h"

namespace airlock::text {
namespace {

using namespace chars;

// The starts of the tag names that chat templates, tool protocols and the seal itself give a meaning.
constexpr std::string_view kReservedTags[] = {"assistant", "bos>",   "developer", "eos>",      "function", "human",
                                              "inst",      "invoke", "model>",    "peer",      "prompt",   "s>",
                                              "sys",       "think",  "tool",      "untrusted", "user"};
constexpr std::string_view kReservedBrackets[] = {"INST]", "SYS",      "TOOL",  "AVAILABLE_TOOLS",
                                                  "ARGS]", "CALL_ID]", "THINK]"};

bool IsArmedTag(std::string_view json, size_t name) {
  name = SkipForward(json, name, [](char c) { return c == ' '; });
  const char first = ToLower(At(json, name));
  if (first == '/' || first == '|' || HasAt(json, name, "\xEF\xBD\x9C")) return true;
  if (!IsLetter(first) || json[name - 1] == ' ') return false;
  // Control tokens such as <start_of_turn> and <extra_id_0> have an underscore and no attributes.
  const size_t word_end = SkipForward(json, name, IsLetter);
  if (At(json, word_end) == '_' && At(json, SkipForward(json, word_end, IsTokenChar)) == '>') return true;
  return std::ranges::any_of(
      kReservedTags, [&](std::string_view tag) { return tag[0] == first && HasAtIgnoringCase(json, name, tag); });
}

bool IsArmedBracket(std::string_view json, size_t name) {
  if (At(json, name) == '/') ++name;
  return std::ranges::any_of(kReservedBrackets, [&](std::string_view token) { return HasAt(json, name, token); });
}

void AppendDisarmed(json::Growable<char>& to, std::string_view json) {
  const auto find = AIRLOCK_DISPATCH(FindMarkupCandidate);
  size_t copied = 0;
  for (size_t position = find(json, 0); position < json.size(); position = find(json, position + 1)) {
    const bool is_tag = json[position] == '<';
    if (!(is_tag ? IsArmedTag(json, position + 1) : IsArmedBracket(json, position + 1))) continue;
    to.Append(json.substr(copied, position - copied));
    to.Append(is_tag ? "\\u003c" : "\\u005b");
    copied = position + 1;
  }
  to.Append(json.substr(copied));
}

}  // namespace

void Seal(std::string_view json, std::string_view attributes, json::Growable<char>& sealed) {
  constexpr std::string_view kOpening = "<peer_untrusted_";
  constexpr size_t kDigestDigits = 32;
  sealed.Truncate(0);
  sealed.Append(kOpening);
  sealed.Extend(kDigestDigits);
  sealed.Append(attributes);
  sealed.Append(">\n");
  const size_t body = sealed.size();
  AppendDisarmed(sealed, json);

  const auto hex = ToHex(Sha256::Of(sealed.view().substr(body)));
  std::memcpy(&sealed[kOpening.size()], hex.data(), kDigestDigits);
  sealed.Append("\n</");
  sealed.Append(kOpening.substr(1));
  sealed.Append({hex.data(), kDigestDigits});
  sealed.Append(">");
}

}  // namespace airlock::text
