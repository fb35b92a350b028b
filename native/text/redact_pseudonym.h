// Stand-ins for redacted values: equal for one key, tenant and value, and not reversible by guessing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hash/sha256.h"
#include "text/redact.h"

namespace airlock::text {

class Pseudonyms {
 public:
  // `key` has at most 64 bytes. Both views must outlive this object.
  Pseudonyms(std::string_view key, std::string_view tenant) : key_(key), tenant_(tenant) {}

  // Such as "{redacted email 3fa9c2d41b7e}". Square or angle brackets could join their neighbours into a link or a
  // tag that was never screened. The view is good until the next call.
  std::string_view For(Kind kind, std::string_view value);

 private:
  // HMAC-SHA-256 with its two padded keys already hashed.
  struct Hmac {
    explicit Hmac(std::string_view key);
    Digest Sign(std::string_view message) const;

    Sha256 inner;
    Sha256 outer;
  };

  std::string_view key_;
  std::string_view tenant_;
  std::optional<Hmac> tenant_hmac_;
  std::string message_;
  std::string pseudonym_;
};

}  // namespace airlock::text
