// Writing a projection's items, and sealing a fragment's. lib/quarantine/content/items.ts types these functions.
#include "text/items.h"

#include <cstring>

#include "addon/boundary.h"
#include "addon/module.h"
#include "addon/values.h"
#include "json/parser.h"

namespace airlock::addon {
namespace {

struct Written : json::Growable<char> {};

// Leaves the thread's buffer empty however the call ends.
class BorrowedBuffer {
 public:
  explicit BorrowedBuffer(Napi::Env env) : bytes(LoadState::Get<Written>(env)) {}
  ~BorrowedBuffer() { bytes.Reset(); }

  void Append(std::string_view text) { std::memcpy(bytes.Extend(text.size()), text.data(), text.size()); }

  json::Growable<char>& bytes;
};

Napi::Value WriteItems(const Napi::CallbackInfo& info) {
  constexpr std::string_view kOpenings[] = {R"("projection":{"artifact_refs":[)", R"(],"facts":[)",
                                            R"(],"requests":[)"};
  BorrowedBuffer member(info.Env());
  size_t argument = 0;
  for (const std::string_view opening : kOpenings) {
    member.Append(opening);
    const auto items = info[argument++].As<Napi::Array>();
    for (uint32_t index = 0, count = items.Length(); index < count; ++index) {
      if (index > 0) member.bytes.Push(',');
      text::AppendQuoted(TextView(items.Get(index)).view(), member.bytes);
    }
  }
  member.Append("]}");

  const size_t size = member.bytes.size();
  const auto room = info[argument].As<Napi::Buffer<char>>();
  if (size > room.Length()) return Napi::Buffer<char>::Copy(info.Env(), member.bytes.begin(), size);
  std::memcpy(room.Data(), member.bytes.begin(), size);
  return Napi::Number::New(info.Env(), static_cast<double>(size));
}

Napi::Value SealItems(const Napi::CallbackInfo& info) {
  auto& parser = LoadState::Get<json::Parser<text::ItemReader>>(info.Env());
  BorrowedBuffer lines(info.Env());
  parser.Reset({json::Limits::kCeilingBytes});
  parser.handler().Reset();
  const bool is_read = parser.Write("{") && parser.Write(ByteView(info[0]).view()) && parser.Write("}") &&
                       parser.End() && parser.handler().WriteLines(lines.bytes);
  parser.Release();
  parser.handler().Reset();
  return is_read ? SealToJs(lines.bytes.view(), info[1]) : info.Env().Undefined();
}

}  // namespace

void RegisterItems(Napi::Env, Napi::Object exports) {
  Export<WriteItems>(exports, "writeItems");
  Export<SealItems>(exports, "sealItems");
}

}  // namespace airlock::addon
