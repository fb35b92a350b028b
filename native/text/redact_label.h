// What the words before a value, or the key above it, say that the value is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace airlock::text {

enum class Label : uint8_t {
  kNone,       // No word, or only words such as "number" and "is": look further out.
  kUnknown,    // A word that names nothing we know.
  kId,         // A reference, but possibly a person's.
  kReference,  // An order number, a timestamp, a version.
  kCard,
  kPhone,
  kCall,  // Names a phone only when the number is also written like one.
  kPassport,
  kNationalId,
  // From here on, credentials.
  kSecret,
  kToken,  // Names a credential only when the value also looks random.
  kPassword,
  kAuthorization,
};

constexpr bool IsReference(Label label) { return label == Label::kId || label == Label::kReference; }

// The label that ends `text`. Up to `unknown_words` other words may stand between it and the end.
Label LabelAtEnd(std::string_view text, int unknown_words = 0);

}  // namespace airlock::text
