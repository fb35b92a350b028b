// The recognisers behind FindIdentifiers. Each starts from an anchor that the vector pass marked.
#pragma once

#include "text/redact.h"
#include "text/redact_chars.h"

namespace airlock::text {

struct Subject {
  std::string_view text;
  Label key;
  // Where the last value that was read after a label ended. No value is read twice, which keeps the time linear.
  size_t value_read_until = 0;

  Label LabelBefore(size_t position, int unknown_words = 0) const {
    const Label label = LabelAtEnd(text.substr(0, position), unknown_words);
    return label == Label::kNone ? key : label;
  }
};

// redact_numbers.cc: `first_digit` starts a run of digits that is not inside a word.
Identifier FindNumber(const Subject& subject, size_t first_digit);
bool IsCardNumber(std::string_view digits);

// redact_codes.cc: identifiers that mix letters and digits, from the first digit of a word.
Identifier FindIban(std::string_view text, size_t first_digit);
Identifier FindLetteredId(const Subject& subject, size_t first_digit);
Identifier FindEmail(std::string_view text, size_t at_sign);

// redact_credentials.cc
Identifier FindWholeSecret(const Subject& subject);
Identifier FindKeyInRun(Subject& subject, size_t run_start);
Identifier FindAssignedSecret(Subject& subject, size_t sign);
Identifier FindBearerToken(Subject& subject, size_t blank);
Identifier FindUrlPassword(std::string_view text, size_t at_sign);
Identifier FindPrivateKey(std::string_view text, size_t begin_word);

}  // namespace airlock::text
