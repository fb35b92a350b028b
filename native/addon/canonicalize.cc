// Writes JSON: the canonical form of bytes or of a value, and a value's plain form.
#include "addon/json.h"
#include "addon/module.h"
#include "addon/values.h"
#include "json/canonical_writer.h"
#include "json/parser.h"

namespace airlock::addon {
namespace {

// For text that WriteValue made, in which only a BigInt can be other than canonical.
struct ValueCanonicalWriter : json::CanonicalWriter {
  AIRLOCK_INLINE json::Problem Number(const json::NumberToken& number) {
    return number.is_integer() ? CanonicalWriter::Number(number) : json::Problem::kNone;
  }
};

// From the arguments (room, maxBytes, maxDepth, rule). Writes to the start of `room` and gives the size, if the output
// fits there. Otherwise gives a new Buffer, which costs more than canonicalizing a small document does.
template <typename Writer>
Napi::Value Canonicalize(const Napi::CallbackInfo& info, std::string_view document) {
  const Napi::Env env = info.Env();
  void* room;
  size_t room_size;
  NAPI_THROW_IF_FAILED(env, napi_get_buffer_info(env, info[0], &room, &room_size), Napi::Value());
  auto& parser = LoadState::Get<json::Parser<Writer>>(env);
  json::CanonicalWriter& writer = parser.handler();
  writer.Reset(BigIntegersOf(info[3]));
  if (!parser.Parse(document, LimitsOf(info[1], info[2]))) {
    writer.Reset();
    return ThrowRefusal(env, parser.TakeFailure());
  }
  parser.Release();

  json::CanonicalReader reader(writer);
  const size_t size = writer.size();
  if (size <= room_size) {
    reader.Read(static_cast<char*>(room), size);
    return Napi::Number::New(env, static_cast<double>(size));
  }
  const Napi::Buffer<char> output = Napi::Buffer<char>::New(env, size);
  reader.Read(output.Data(), size);
  writer.Reset();
  return output;
}

Napi::Value CanonicalizeBytes(const Napi::CallbackInfo& info) {
  return Canonicalize<json::CanonicalWriter>(info, ByteView(info[4]).view());
}

Napi::Value CanonicalizeValue(const Napi::CallbackInfo& info) {
  return Canonicalize<ValueCanonicalWriter>(info, TextView(info[4], info[5]).view());
}

Napi::Value Stringify(const Napi::CallbackInfo& info) {
  return Utf8String(info.Env(), TextView(info[0], info[1]).view());
}

}  // namespace

void RegisterCanonicalize(Napi::Env, Napi::Object exports) {
  Export<CanonicalizeBytes>(exports, "canonicalize");
  Export<CanonicalizeValue>(exports, "canonicalizeValue");
  Export<Stringify>(exports, "stringify");
}

}  // namespace airlock::addon
