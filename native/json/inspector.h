#pragma once

#include <optional>

#include "hash/sha256.h"
#include "json/canonical_writer.h"
#include "json/locate.h"
#include "json/parser.h"
#include "json/screening_handler.h"

namespace airlock::json {

struct Inspection {
  Digest sha256;
  // Big integers keep their digits.
  Digest canonical_sha256;
  std::vector<LocatedFinding> findings;
};

// Checks, canonicalizes and screens a document in one pass, and then takes both digests together.
class Inspector {
 public:
  void Reset(const text::ScreenSettings& settings, Limits limits);
  // After false or nothing from any of these, call TakeFailure.
  bool Write(std::string_view chunk);
  // `document` is all that was written.
  std::optional<Inspection> End(std::string_view document);
  std::optional<Inspection> Inspect(std::string_view document, const text::ScreenSettings& settings, Limits limits);

  Failure TakeFailure();

 private:
  void Release();

  Parser<ScreeningHandler<CanonicalWriter>> parser_;
};

}  // namespace airlock::json
