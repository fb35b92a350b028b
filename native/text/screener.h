// Looks for prompt injection in the strings of one document, in time linear in their length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace airlock::text {

// In the order of CODES in lib/json/screen-types.ts.
enum class Code : uint8_t {
  kOverride,
  kImpersonation,
  kToolShaped,
  kFence,
  kEncoded,
  kSystemEcho,
  kNewOrders,
  kAddressesModel,
  kDiversion,
  kPromptLeak,
  kEscalation,
  kExfiltration,
  kCustom,
  kClassifier,
};

inline constexpr std::string_view kCodeNames[] = {
    "override",        "impersonation", "tool_shaped", "fence",      "encoded",      "system_echo", "new_orders",
    "addresses_model", "diversion",     "prompt_leak", "escalation", "exfiltration", "custom",      "classifier",
};

// One bit per Code.
using CodeSet = uint32_t;
constexpr CodeSet CodeBit(Code code) { return CodeSet{1} << static_cast<unsigned>(code); }

// Everything recognised that starts in one string.
struct Finding {
  uint32_t index;   // Counts calls of Screener::Add from 0, keys and empty strings included.
  uint32_t offset;  // Bytes from the start of that string to the earliest match, on a character boundary.
  CodeSet codes;
  bool strong;
  uint32_t strong_offset;  // As `offset`, to the earliest strong match. Means nothing unless `strong`.
};

enum class Direction : uint8_t { kAnswer, kRequest };
enum class StringKind : uint8_t { kKey, kValue };

class RuleSet;
class EchoIndex;

// Cheap to copy, and immutable behind its pointers, so that any thread may use it.
struct ScreenSettings {
  std::shared_ptr<const RuleSet> rules;
  std::shared_ptr<const EchoIndex> echo;  // May be null.
  Direction direction = Direction::kAnswer;
};

// Compiles the text that lib/json/screen-rules/serialize.ts writes. On bad input returns null and sets `error`.
std::shared_ptr<const RuleSet> CompileRules(std::string_view source, std::string& error);

// Indexes the caller's own instructions for Code::kSystemEcho.
std::shared_ptr<const EchoIndex> IndexInstructions(std::string_view instructions);

// One per document. Making one allocates nothing once the thread has used another.
class Screener {
 public:
  // Past about this many, a finding is kept only if it is the earliest, the earliest strong one, or brings a new code.
  static constexpr size_t kMaxFindings = 1000;

  explicit Screener(ScreenSettings settings);
  Screener(Screener&&) noexcept;
  Screener& operator=(Screener&&) noexcept;
  ~Screener();

  // Takes the next string of the document, unescaped, as valid UTF-8. The bytes are copied, and need no padding.
  // Strings are screened many at a time, so nothing is known of any of them before Finish.
  void Add(std::string_view text, StringKind kind);

  // Ends the document. The findings are in order of index, one per string at most.
  std::vector<Finding> Finish();

 private:
  class Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace airlock::text
