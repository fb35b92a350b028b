// Finds identifiers and credentials in one cleaned string.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/redact_label.h"
#include "text/render_marks.h"

namespace airlock::text {

// In the order of REDACTION_KINDS in lib/boundary/sanitizer.ts.
enum class Kind : uint8_t {
  kApiKey,
  kBearerToken,
  kPassword,
  kPrivateKey,
  kCard,
  kEmail,
  kIban,
  kNationalId,
  kPassport,
  kPhone,
};
inline constexpr std::string_view kKindNames[] = {"api_key", "bearer_token", "password",    "private_key", "card",
                                                  "email",   "iban",         "national_id", "passport",    "phone"};

using KindSet = uint32_t;
constexpr KindSet SetOf(Kind kind) { return KindSet{1} << static_cast<unsigned>(kind); }
inline constexpr KindSet kCredentialKinds = SetOf(Kind::kCard) - 1;
inline constexpr KindSet kNumberKinds = ~(kCredentialKinds | SetOf(Kind::kEmail));

struct Identifier {
  size_t start = 0;
  size_t end = 0;
  Kind kind = Kind::kApiKey;

  explicit operator bool() const { return end > start; }
};

// Replaces `matches` with those of the wanted kinds, in order and without overlap. `key` labels the whole text.
void FindIdentifiers(std::string_view text, std::span<const ByteMarks> marks, KindSet wanted, Label key,
                     std::vector<Identifier>& matches);

// A JSON integer has no shape to go by, so it is an identifier only under a key that says so.
Identifier FindInInteger(std::string_view digits, KindSet wanted, Label key);

}  // namespace airlock::text
