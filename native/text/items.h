// Reads a fragment's items, and lays them out as the seal shows them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "json/growable.h"
#include "json/handler.h"

namespace airlock::text {

// A handler for json::Parser that takes `{"origins":[...],"projection":{...}}` with its members in canonical order, as
// lib/quarantine/documents.ts defines them, and nothing else.
class ItemReader : public json::Handler {
 public:
  void Reset();
  // A JSON array with one part to a line, good until the next Reset. Nothing if the document had another shape, or
  // unless its origins account for every item exactly once.
  std::optional<std::string_view> WriteLines();

  void BeginObject();
  void EndObject();
  void BeginArray();
  void EndArray();
  void Key(std::string_view key);
  void String(std::string_view text);
  void Literal(std::string_view) { step_ = kRefused; }
  json::Problem Number(const json::NumberToken& number);

 private:
  static constexpr size_t kFields = 3;
  static constexpr size_t kRefused = SIZE_MAX;

  struct Origin {
    uint32_t path_start, path_size, pieces;
    uint8_t field;
    bool is_json;
  };

  // Takes the next step of the grammar if it is `expected`, and otherwise refuses the document.
  bool Take(std::string_view expected);
  bool IsAt(std::string_view expected) const;
  void AddOriginValue(std::string_view key, std::string_view text);

  size_t step_ = 0;
  json::Growable<Origin> origins_;
  // The origins' paths and then every item, decoded and end to end.
  json::Growable<char> texts_;
  // Where the first item starts, and then where each ends.
  json::Growable<uint32_t> bounds_;
  // For each field, how many items come before its end.
  std::array<size_t, kFields> field_ends_{};
  size_t fields_read_ = 0;
  json::Growable<char> lines_;
};

}  // namespace airlock::text
