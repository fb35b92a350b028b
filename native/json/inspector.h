#pragma once

#include <optional>

#include "hash/sha256.h"
#include "json/canonical_writer.h"
#include "json/locate.h"
#include "json/parser.h"
#include "text/screener.h"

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
  struct ScreeningWriter : CanonicalWriter {
    static constexpr bool kWantsStrings = true;

    void Key(std::string_view key) { screener->Add(key, text::StringKind::kKey); }
    void String(std::string_view value) { screener->Add(value, text::StringKind::kValue); }

    std::optional<text::Screener> screener;
  };

  void Release();

  Parser<ScreeningWriter> parser_;
};

}  // namespace airlock::json
