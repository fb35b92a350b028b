#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace airlock::json {

// lib/json/refusal.ts explains each of these, in this order.
enum class Problem : uint8_t {
  kNone,
  // Inside the parser this also means that the next chunk may complete the token.
  kTruncated,
  kEmpty,
  kExpectedValue,
  kExpectedKey,
  kExpectedColon,
  kExpectedSeparator,
  kTrailingContent,
  kControlCharacter,
  kBadEscape,
  kBadNumber,
  kBadUtf8,
  kOtherEncoding,
  kLoneSurrogate,
  kDuplicateKey,
  kNumberOverflow,
  kNumberTooLong,
  kUnsafeInteger,
  kTooDeep,
  kTooLarge,
};

// One step from a container to an element or member of it.
struct PathStep {
  uint32_t position;
  bool is_member;
  std::string key;
};
using Path = std::vector<PathStep>;

struct Failure {
  Problem problem = Problem::kNone;
  size_t offset = 0;
  Path path;
};

// What reading one token found. `end` follows the token, or is the byte at fault.
struct Scan {
  const char* end;
  Problem problem = Problem::kNone;
};

}  // namespace airlock::json
