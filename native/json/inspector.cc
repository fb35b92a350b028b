#include "json/inspector.h"

namespace airlock::json {
namespace {

std::array<Digest, 2> HashBothForms(std::string_view document, CanonicalWriter& writer) {
  if (writer.is_verbatim()) {
    const Digest digest = Sha256::Of(document);
    return {digest, digest};
  }
  Sha256 exact, canonical;
  CanonicalReader reader(writer);
  char piece[8 * 1024];
  while (const size_t size = reader.Read(piece, sizeof piece)) {
    const std::string_view beside = document.substr(0, size);
    Sha256::UpdateBoth(exact, beside, canonical, {piece, size});
    document.remove_prefix(beside.size());
  }
  exact.Update(document);
  return Sha256::FinishBoth(exact, canonical);
}

}  // namespace

void Inspector::Reset(const text::ScreenSettings& settings, Limits limits) {
  parser_.Reset(limits);
  parser_.handler().Reset(BigIntegers::kKeep);
  parser_.handler().screener.emplace(settings);
}

bool Inspector::Write(std::string_view chunk) { return parser_.Write(chunk); }

std::optional<Inspection> Inspector::End(std::string_view document) {
  if (!parser_.End()) return std::nullopt;
  parser_.Release();
  const auto [exact, canonical] = HashBothForms(document, parser_.handler());
  const std::vector<text::Finding> findings = parser_.handler().screener->Finish();
  Release();
  return Inspection{exact, canonical, LocateFindings(document, findings)};
}

std::optional<Inspection> Inspector::Inspect(std::string_view document, const text::ScreenSettings& settings,
                                             Limits limits) {
  Reset(settings, limits);
  return parser_.Admits(document.size()) && Write(document) ? End(document) : std::nullopt;
}

Failure Inspector::TakeFailure() {
  Release();
  return parser_.TakeFailure();
}

void Inspector::Release() {
  parser_.handler().Reset();
  parser_.handler().screener.reset();
}

}  // namespace airlock::json
