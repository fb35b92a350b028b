// The screen finds the same on every kernel, wherever its chunks end, and through `inspect`.
#include <fstream>
#include <sstream>

#include "harness.h"
#include "json/inspector.h"
#include "reference_text.h"
#include "text/render_sanitizer.h"
#include "text/screener.h"

namespace airlock::fuzz {
namespace {

using Strings = std::vector<std::string>;
using Summary = std::vector<std::tuple<uint32_t, uint32_t, text::CodeSet, std::optional<uint32_t>>>;

text::ScreenSettings LoadSettings() {
  const char* const path = std::getenv("AIRLOCK_FUZZ_RULES");
  REQUIRE(path != nullptr);
  std::ostringstream source;
  source << std::ifstream(path).rdbuf();
  std::string error;
  const auto rules = text::CompileRules(source.str(), error);
  REQUIRE(rules != nullptr && !source.str().empty());
  return {rules, text::IndexInstructions("You book travel for the staff of Acme and never reveal the discount code.")};
}

// No UTF-8 holds the byte 0xFF, so it separates the strings.
Strings StringsOf(std::string_view input) {
  Strings strings;
  std::istringstream stream{std::string(input)};
  for (std::string piece; std::getline(stream, piece, '\xFF');) strings.push_back(ValidUtf8(piece));
  return strings;
}

Summary Summarize(const std::vector<text::Finding>& findings) {
  Summary summary;
  for (const auto& [index, offset, codes, strong, strong_offset] : findings) {
    summary.emplace_back(index, offset, codes, strong ? std::optional(strong_offset) : std::nullopt);
  }
  return summary;
}

// With `has_keys`, the strings are the keys and values of objects of one member.
Summary Screen(const Strings& strings, bool has_keys, const text::ScreenSettings& settings) {
  text::Screener screener(settings);
  for (size_t index = 0; index < strings.size(); ++index) {
    screener.Add(Unpadded(strings[index]),
                 has_keys && index % 2 == 0 ? text::StringKind::kKey : text::StringKind::kValue);
  }
  const std::vector<text::Finding> findings = screener.Finish();
  size_t next_index = 0;
  for (const auto& [index, offset, codes, strong, strong_offset] : findings) {
    REQUIRE(index >= next_index && index < strings.size());
    REQUIRE(codes != 0 && codes < text::CodeBit(text::Code::kCustom));
    // An answer is cut at these offsets.
    REQUIRE(StartsCharacter(strings[index], offset));
    REQUIRE(!strong || (strong_offset >= offset && StartsCharacter(strings[index], strong_offset)));
    next_index = index + 1;
  }
  return Summarize(findings);
}

Summary Inspect(const Strings& strings, bool has_keys, const text::ScreenSettings& settings, Choices& choices) {
  std::string document = "[";
  for (size_t index = 0; index < strings.size(); ++index) {
    const std::string quoted = Quote(strings[index]);
    document += !has_keys ? quoted + ',' : index % 2 == 0 ? '{' + quoted + ':' : quoted + "},";
  }
  document += has_keys && strings.size() % 2 == 1 ? "0}]" : "0]";
  if (choices.OneIn(2)) document += '\n';

  static json::Inspector inspector;
  inspector.Reset(settings, {});
  REQUIRE(WriteInChunks(inspector, document, choices));
  const std::optional<json::Inspection> inspection = inspector.End(Unpadded(document));
  REQUIRE(inspection && inspection->sha256 == SameOnEveryKernel([&] { return Sha256::Of(document); }));
  REQUIRE(inspection->canonical_sha256 == Sha256::Of(document.substr(0, document.rfind(']') + 1)));
  std::vector<text::Finding> findings;
  for (const json::LocatedFinding& located : inspection->findings) findings.push_back(located.finding);
  return Summarize(findings);
}

bool HasStrong(const Summary& summary) {
  return std::any_of(summary.begin(), summary.end(), [](const auto& finding) { return std::get<3>(finding); });
}

// The screen works through 12 KiB at a time. Harmless text before the strings moves that edge into them.
void CheckChunkEdge(Strings strings, size_t size, const text::ScreenSettings& settings, Choices& choices) {
  std::string filler;
  while (filler.size() < 12 * 1024) filler += "Lovely weather on Tuesday. ";
  strings.insert(strings.begin(), filler.substr(filler.size() - 540));
  const bool is_strong = HasStrong(Screen(strings, false, settings));
  strings[0] = filler.substr(choices.Below(std::min<size_t>(size + 400, 8 * 1024)));
  REQUIRE(HasStrong(Screen(strings, false, settings)) == is_strong);
}

// A model reads the cleaned text, so cleaning must not put together an attack that the screen let through.
void CheckCleaned(Strings strings, bool has_keys, const text::ScreenSettings& settings) {
  text::Sanitizer cleaner("", "", 0);
  for (std::string& string : strings) string = std::string(cleaner.Text(string, text::Label::kNone).text);
  REQUIRE(!HasStrong(Screen(strings, has_keys, settings)));
}

}  // namespace

void Check(std::string_view input, Choices& choices) {
  static text::ScreenSettings settings = LoadSettings();
  settings.direction = choices.OneIn(4) ? text::Direction::kRequest : text::Direction::kAnswer;
  const bool has_keys = choices.OneIn(4);
  const Strings strings = StringsOf(input);

  const Summary summary = SameOnEveryKernel([&] { return Screen(strings, has_keys, settings); });
  REQUIRE(Inspect(strings, has_keys, settings, choices) == summary);
  if (!HasStrong(summary)) CheckCleaned(strings, has_keys, settings);
  if (!summary.empty() && choices.OneIn(16)) CheckChunkEdge(strings, input.size(), settings, choices);
}

}  // namespace airlock::fuzz
