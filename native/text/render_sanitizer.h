// Cleans one string and then redacts it. In that order, no invisible character can hide an identifier.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/redact.h"
#include "text/redact_pseudonym.h"
#include "text/render_marks.h"

namespace airlock::text {

class Sanitizer {
 public:
  Sanitizer(std::string_view key, std::string_view tenant, KindSet kinds) : pseudonyms_(key, tenant), kinds_(kinds) {}

  // Good until the next call. The text is padded as the parser's is, if the input was.
  struct Result {
    std::string_view text;
    bool changed;
    // Empty when nothing in the text needs an escape.
    std::span<const ByteMarks> escapes;
  };

  // `text` is valid UTF-8.
  Result Text(std::string_view text, Label key);
  // The pseudonym of a JSON integer that is an identifier, and otherwise nothing.
  std::string_view Integer(std::string_view digits, Label key);

  KindSet redacted() const { return redacted_; }

 private:
  std::span<const ByteMarks> Mark(std::string_view text, ByteMarks& all);
  std::string_view Replace(std::string_view text);

  const MarkFunction mark_ = ActiveMarkFunction();
  Pseudonyms pseudonyms_;
  const KindSet kinds_;
  KindSet redacted_ = 0;
  std::vector<ByteMarks> marks_;
  std::vector<Identifier> matches_;
  std::string cleaned_;
  std::string replaced_;
};

}  // namespace airlock::text
