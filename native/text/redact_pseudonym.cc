#include "text/redact_pseudonym.h"

#include "text/redact_chars.h"

namespace airlock::text {
namespace {

constexpr size_t kHexDigits = 12;

std::string_view BytesOf(const Digest& digest) { return {reinterpret_cast<const char*>(digest.data()), digest.size()}; }

// One card or address gets one pseudonym however it is spaced or capitalised. A credential is exact.
void AppendNormalised(Kind kind, std::string_view value, std::string& to) {
  if ((SetOf(kind) & kCredentialKinds) != 0) {
    to.append(value);
    return;
  }
  for (const char c : value) {
    if (kind == Kind::kEmail || chars::IsAlnum(c)) to.push_back(chars::ToLower(c));
  }
}

}  // namespace

Pseudonyms::Hmac::Hmac(std::string_view key) {
  char inner_pad[Sha256::kBlockSize];
  char outer_pad[Sha256::kBlockSize];
  for (size_t i = 0; i < Sha256::kBlockSize; ++i) {
    inner_pad[i] = static_cast<char>(chars::At(key, i) ^ 0x36);
    outer_pad[i] = static_cast<char>(chars::At(key, i) ^ 0x5C);
  }
  Sha256::UpdateBoth(inner, {inner_pad, sizeof inner_pad}, outer, {outer_pad, sizeof outer_pad});
}

Digest Pseudonyms::Hmac::Sign(std::string_view message) const {
  Sha256 first = inner;
  first.Update(message);
  Sha256 second = outer;
  second.Update(BytesOf(first.Finish()));
  return second.Finish();
}

std::string_view Pseudonyms::For(Kind kind, std::string_view value) {
  if (!tenant_hmac_) tenant_hmac_.emplace(BytesOf(Hmac(key_).Sign(tenant_)));
  const std::string_view name = kKindNames[static_cast<size_t>(kind)];
  message_.assign(name).push_back(':');
  AppendNormalised(kind, value, message_);
  const auto hex = ToHex(tenant_hmac_->Sign(message_));
  return pseudonym_.assign("{redacted ").append(name).append(" ").append(hex.data(), kHexDigits).append("}");
}

}  // namespace airlock::text
