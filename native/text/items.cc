#include "text/items.h"

#include <algorithm>
#include <charconv>

#include "json/quote.h"
#include "text/redact_chars.h"

namespace airlock::text {
namespace {

// The grammar is a list of keys and of these, which no key can equal, since they are not UTF-8.
constexpr std::string_view kObject = "\xFF{", kObjectEnd = "\xFF}", kList = "\xFF[", kWord = "\xFFw", kCount = "\xFFn",
                           kOrigins = "\xFFo", kItems = "\xFFi", kEnd = "\xFF.";

// The second line repeats for each origin.
// clang-format off
constexpr std::string_view kGrammar[] = {
    kObject, "origins", kList, kOrigins,
    "field", kWord, "format", kWord, "origin", kWord, "pieces", kCount, kObjectEnd,
    "projection", kObject, "artifact_refs", kList, kItems, "facts", kList, kItems, "requests", kList, kItems, kObjectEnd,
    kObjectEnd, kEnd};
// clang-format on
constexpr size_t kBetweenOrigins = 3, kLastOfOrigin = 12;

constexpr std::string_view kFieldNames[] = {"artifact_refs", "facts", "requests"};
constexpr std::string_view kLabels[] = {R"(","artifact_ref":)", R"(","fact":)", R"(","request":)"};
constexpr size_t kLongestPath = 256;

bool IsPath(std::string_view text) {
  return !text.empty() && text.size() <= kLongestPath && std::ranges::all_of(text, [](char c) {
    return chars::IsLetter(c) || chars::IsDigit(c) || c == '_' || c == '.' || c == '[' || c == ']';
  });
}

}  // namespace

void ItemReader::Reset() {
  step_ = fields_read_ = 0;
  origins_.Reset();
  texts_.Reset();
  bounds_.Reset();
  lines_.Reset();
}

bool ItemReader::IsAt(std::string_view expected) const { return step_ != kRefused && kGrammar[step_] == expected; }

bool ItemReader::Take(std::string_view expected) {
  step_ = IsAt(expected) ? step_ + 1 : kRefused;
  return step_ != kRefused;
}

void ItemReader::BeginObject() {
  if (IsAt(kOrigins)) origins_.Push({});
  Take(IsAt(kOrigins) ? kOrigins : kObject);
}

void ItemReader::EndObject() {
  if (step_ == kLastOfOrigin) {
    step_ = kBetweenOrigins;
  } else {
    Take(kObjectEnd);
  }
}

void ItemReader::BeginArray() { Take(kList); }

void ItemReader::EndArray() {
  if (IsAt(kOrigins)) {
    step_ = kLastOfOrigin + 1;
    bounds_.Push(static_cast<uint32_t>(texts_.size()));
  } else if (Take(kItems)) {
    field_ends_[fields_read_++] = bounds_.size() - 1;
  }
}

void ItemReader::Key(std::string_view key) { Take(key); }

void ItemReader::String(std::string_view text) {
  if (IsAt(kItems)) {
    texts_.AppendPadded(text.data(), text.size());
    bounds_.Push(static_cast<uint32_t>(texts_.size()));
  } else if (Take(kWord)) {
    AddOriginValue(kGrammar[step_ - 2], text);
  }
}

void ItemReader::AddOriginValue(std::string_view key, std::string_view text) {
  Origin& origin = origins_.back();
  bool is_valid;
  if (key == "field") {
    origin.field = static_cast<uint8_t>(std::ranges::find(kFieldNames, text) - kFieldNames);
    is_valid = origin.field < kFields;
  } else if (key == "format") {
    origin.is_json = text == "json";
    is_valid = origin.is_json || text == "text";
  } else {
    origin.path_start = static_cast<uint32_t>(texts_.size());
    origin.path_size = static_cast<uint32_t>(text.size());
    texts_.AppendPadded(text.data(), text.size());
    is_valid = IsPath(text);
  }
  if (!is_valid) step_ = kRefused;
}

json::Problem ItemReader::Number(const json::NumberToken& number) {
  if (!Take(kCount)) return json::Problem::kNone;
  const char* const end = number.text.data() + number.text.size();
  uint32_t& pieces = origins_.back().pieces;
  if (std::from_chars(number.text.data(), end, pieces).ptr != end || pieces == 0) step_ = kRefused;
  return json::Problem::kNone;
}

std::optional<std::string_view> ItemReader::WriteLines() {
  if (!IsAt(kEnd)) return std::nullopt;
  std::array<size_t, kFields> next = {0, field_ends_[0], field_ends_[1]};
  lines_.Push('[');
  for (const Origin& origin : origins_) {
    size_t& first = next[origin.field];
    if (origin.pieces > field_ends_[origin.field] - first) return std::nullopt;
    const std::string_view text(&texts_[bounds_[first]], bounds_[first + origin.pieces] - bounds_[first]);
    first += origin.pieces;

    if (&origin != origins_.begin()) lines_.Append(",\n");
    lines_.Append(R"({"origin":")");
    lines_.AppendPadded(&texts_[origin.path_start], origin.path_size);
    lines_.Append(kLabels[origin.field]);
    origin.is_json ? lines_.Append(text) : json::AppendQuoted(text, lines_);
    lines_.Push('}');
  }
  lines_.Push(']');
  return next == field_ends_ ? std::optional(lines_.view()) : std::nullopt;
}

}  // namespace airlock::text
