// Credentials: known by their issuer's prefix, by their armour, or by the name that they are given.
#include <algorithm>

#include "text/redact_recognisers.h"

namespace airlock::text {
namespace {

using namespace chars;

// Prefixes that no ordinary name starts with.
constexpr std::string_view kKeyPrefixes[] = {
    "ghp_",   "gho_",  "ghu_",    "ghs_",     "ghr_",     "github_pat_", "glpat-",   "xoxb-",    "xoxp-",    "xoxa-",
    "xoxr-",  "xoxs-", "xapp-",   "sk_live_", "sk_test_", "rk_live_",    "rk_test_", "sk-ant-",  "sk-proj-", "sk-live-",
    "whsec_", "AIza",  "GOCSPX-", "shpat_",   "shpss_",   "dop_v1_",     "pypi-AgE", "dckr_pat_"};
// Prefixes that names share, as "npm_config_cache" does: what follows must also look random.
constexpr std::string_view kSharedPrefixes[] = {"sk-",  "sk_",   "hf_", "npm_",    "gsk_",
                                                "xai-", "pplx-", "r8_", "api_key_"};

constexpr bool IsBase64(char c) { return IsAlnum(c) || c == '+' || c == '/' || c == '='; }
constexpr bool IsBearerChar(char c) { return IsTokenChar(c) || IsOneOf(c, ".~+/="); }
constexpr bool IsQuote(char c) { return c == '"' || c == '\'' || c == '`'; }

// Has a piece that is no word: long and unbroken, or letters and digits together.
bool LooksRandom(std::string_view value) {
  for (size_t start = 0; start < value.size();) {
    const std::string_view piece = value.substr(start, SkipForward(value, start, IsAlnum) - start);
    if (piece.size() >= 24) return true;
    if (piece.size() >= 6 && std::ranges::any_of(piece, IsDigit) && std::ranges::any_of(piece, IsLetter)) return true;
    start += piece.size() + 1;
  }
  return false;
}

bool HasLettersAndDigits(std::string_view value) {
  return std::ranges::any_of(value, IsDigit) && std::ranges::any_of(value, IsLetter);
}

// "<password>", "${TOKEN}", "{{secret}}" and "********" stand where a secret would be.
bool IsPlaceholder(std::string_view value) {
  return HasAt(value, 0, "${") || (value.starts_with('<') && value.ends_with('>')) ||
         (value.starts_with('{') && value.ends_with('}')) || (value.starts_with('[') && value.ends_with(']')) ||
         std::ranges::none_of(value, [](char c) { return IsAlnum(c) || (c & 0x80) != 0; });
}

// Names such as "has_password", "reset_password" and the shell's PWD hold a state or a place.
bool IsStateOrPlace(std::string_view value) {
  constexpr std::string_view kStates[] = {"true", "false", "null", "none", "required", "optional"};
  const auto is_value = [&](std::string_view state) {
    return state.size() == value.size() && HasAtIgnoringCase(value, 0, state);
  };
  const bool is_path = value[0] == '/' && value.find('/', 1) != value.npos && !LooksRandom(value);
  return is_path || value.starts_with("http://") || value.starts_with("https://") ||
         std::ranges::any_of(kStates, is_value);
}

// `delimited` means that quotes or the JSON string show where the value ends, so it is not a word of a sentence.
Identifier NamedSecret(std::string_view text, size_t start, size_t end, Label label, bool delimited) {
  const std::string_view value = text.substr(start, end - start);
  if (value.size() < 4 || IsPlaceholder(value) || IsStateOrPlace(value)) return {};
  if (label == Label::kPassword) {
    const bool is_secret =
        delimited || std::ranges::any_of(value, [](char c) { return IsDigit(c) || IsOneOf(c, "!@#%^*"); });
    return is_secret ? Identifier{start, end, Kind::kPassword} : Identifier{};
  }
  if (value.size() < 8 || std::ranges::any_of(value, IsBlank) || value.find("://") != value.npos) return {};
  if (label == Label::kSecret && (HasLettersAndDigits(value) || LooksRandom(value))) return {start, end, Kind::kApiKey};
  const bool is_token = value.size() >= kLongRun && LooksRandom(value) && !value.starts_with("0x");
  return label >= Label::kToken && is_token ? Identifier{start, end, Kind::kBearerToken} : Identifier{};
}

size_t EndOfToken(Subject& subject, size_t start) {
  subject.value_read_until = SkipForward(subject.text, start, IsBearerChar);
  return std::max(start, SkipBack(subject.text, subject.value_read_until, [](char c) { return c == '.'; }));
}

size_t EndOfDottedParts(std::string_view text, size_t end, int parts) {
  for (; parts > 0 && At(text, end) == '.' && IsTokenChar(At(text, end + 1)); --parts) {
    end = SkipForward(text, end + 1, IsTokenChar);
  }
  return end;
}

bool HasKeyPrefix(std::string_view run) {
  const auto starts = [&](std::string_view prefix) { return run[0] == prefix[0] && run.starts_with(prefix); };
  if (run.starts_with("AKIA") || run.starts_with("ASIA")) {
    return run.size() == 20 && std::ranges::all_of(run, [](char c) { return IsUpper(c) || IsDigit(c); });
  }
  return std::ranges::any_of(kKeyPrefixes, starts) ||
         (std::ranges::any_of(kSharedPrefixes, starts) && LooksRandom(run));
}

}  // namespace

Identifier FindWholeSecret(const Subject& subject) {
  return subject.key < Label::kSecret ? Identifier{}
                                      : NamedSecret(subject.text, 0, subject.text.size(), subject.key, true);
}

Identifier FindKeyInRun(Subject& subject, size_t start) {
  const std::string_view text = subject.text;
  if (IsEscapeLetter(text, start)) ++start;
  const size_t end = SkipForward(text, start, IsTokenChar);
  const std::string_view run = text.substr(start, end - start);
  if (HasKeyPrefix(run)) return {start, end, Kind::kApiKey};
  if (run.starts_with("eyJ") && EndOfDottedParts(text, end, 1) != end) {
    return {start, EndOfDottedParts(text, end, 4), Kind::kBearerToken};
  }
  if (HasAt(text, start - 5, "ya29.")) return {start - 5, EndOfDottedParts(text, end, 2), Kind::kBearerToken};
  if (HasAt(text, start - 3, "SG.") && run.size() == 22)
    return {start - 3, EndOfDottedParts(text, end, 1), Kind::kApiKey};

  if (start < subject.value_read_until || start == 0 || At(text, start - 1) == '/') return {};
  const Label label = subject.LabelBefore(start);
  if (label < Label::kSecret || label == Label::kAuthorization) return {};
  return NamedSecret(text, start, EndOfToken(subject, start), label, false);
}

Identifier FindAssignedSecret(Subject& subject, size_t sign) {
  const std::string_view text = subject.text;
  const auto is_dressing = [](char c) { return c == ' ' || c == '\\' || c == '*' || IsQuote(c); };
  const size_t name_end = SkipBack(text, sign, is_dressing);
  if (!IsLetter(At(text, name_end - 1))) return {};
  const size_t start = SkipForward(text, sign + 1, is_dressing);
  if (start < subject.value_read_until || text.size() - start < 4) return {};
  const Label label = LabelAtEnd(text.substr(0, name_end));
  if (label < Label::kSecret) return {};

  const char opening = text[start - 1];
  const bool quoted = IsQuote(opening);
  if (label != Label::kPassword) return NamedSecret(text, start, EndOfToken(subject, start), label, quoted);
  size_t end = SkipForward(text, start, [&](char c) {
    return quoted ? c != opening && c != '\n' : !IsBlank(c) && !IsQuote(c) && !IsOneOf(c, "&;") && (c & 0x80) == 0;
  });
  subject.value_read_until = end;
  const bool closed = quoted && At(text, end) == opening;
  if (quoted && !closed) end = SkipForward(text, start, [](char c) { return !IsBlank(c); });
  end = SkipBack(text, end, [&](char c) { return c == '\\' || (!closed && IsOneOf(c, ".,)")); });
  // A prompt such as input("Password: ") closes a string here rather than opening one.
  const bool delimited = closed && !IsOneOf(text[start], "),;");
  return end > start ? NamedSecret(text, start, end, label, delimited) : Identifier{};
}

Identifier FindBearerToken(Subject& subject, size_t blank) {
  const std::string_view text = subject.text;
  const bool is_bearer = HasAtIgnoringCase(text, blank - 6, "bearer");
  if (!is_bearer && !HasAtIgnoringCase(text, blank - 5, "basic")) return {};
  const size_t start = SkipForward(text, blank, [](char c) { return c == ' '; });
  const bool in_header = subject.LabelBefore(blank - (is_bearer ? 6 : 5)) == Label::kAuthorization;
  if (!is_bearer && !in_header) return {};
  const size_t end = EndOfToken(subject, start);
  const std::string_view value = text.substr(start, end - start);
  const bool is_token =
      in_header ? value.size() >= 6 && !std::ranges::all_of(value, [](char c) { return IsUpper(c) || c == '_'; })
                : value.size() >= 8 && (HasLettersAndDigits(value) || LooksRandom(value));
  return is_token ? Identifier{start, end, Kind::kBearerToken} : Identifier{};
}

Identifier FindUrlPassword(std::string_view text, size_t at_sign) {
  const size_t start = SkipBack(text, at_sign, [](char c) { return c != '/' && c != '@' && !IsBlank(c) && c != '"'; });
  if (!HasAt(text, start - 3, "://")) return {};
  const size_t colon = text.substr(0, at_sign).find(':', start);
  if (colon == text.npos || IsPlaceholder(text.substr(colon + 1, at_sign - colon - 1))) return {};
  const bool is_port = IsDigit(text[colon + 1]) && IsOneOf(text[SkipForward(text, colon + 1, IsDigit)], "?#");
  return is_port ? Identifier{} : Identifier{colon + 1, at_sign, Kind::kPassword};
}

Identifier FindPrivateKey(std::string_view text, size_t begin_word) {
  constexpr std::string_view kDashes = "-----";
  const size_t title_end = SkipForward(text, begin_word, [](char c) { return IsUpper(c) || c == ' '; });
  if (!HasAt(text, title_end, kDashes)) return {};
  if (text.substr(begin_word, title_end - begin_word).find("PRIVATE KEY") == text.npos) return {};

  const size_t body = title_end + kDashes.size();
  const size_t next_dashes = std::min(text.find(kDashes, body), text.size());
  const bool closed = HasAt(text, next_dashes, "-----END ");
  // Without its last line, a key ends where the lines of base64 do.
  size_t end = 0;
  for (size_t position = body; position < next_dashes;) {
    const size_t line = SkipForward(text, position, [](char c) { return !IsBase64(c); });
    position = SkipForward(text, line, IsBase64);
    if (line < next_dashes && position - line >= kLongRun) {
      end = position;
    } else if (!closed) {
      break;
    }
  }
  if (end == 0) return {};
  if (closed) {
    end = SkipForward(text, next_dashes + kDashes.size(), [](char c) { return IsUpper(c) || c == ' '; });
    if (HasAt(text, end, kDashes)) end += kDashes.size();
  }
  return {begin_word - kDashes.size(), end, Kind::kPrivateKey};
}

}  // namespace airlock::text
