#include "addon/values.h"

#include "addon/module.h"
#include "json/utf16.h"
#include "json/value_tape.h"

namespace airlock::addon {
namespace {

struct TextBuffers {
  json::Growable<char16_t> units;
  json::Growable<char> bytes;
};

json::Growable<char16_t>& UnitsOf(Napi::Value value) {
  size_t size;
  if (napi_get_value_string_utf16(value.Env(), value, nullptr, 0, &size) != napi_ok) {
    throw Napi::TypeError::New(value.Env(), "Expected a string.");
  }
  auto& units = LoadState::Get<TextBuffers>(value.Env()).units;
  units.Truncate(0);
  if (size == 0) return units;
  // The terminator that N-API adds lands in the padding.
  NAPI_THROW_IF_FAILED(value.Env(),
                       napi_get_value_string_utf16(value.Env(), value, units.Extend(size), size + 1, &size), units);
  return units;
}

}  // namespace

ByteView::ByteView(Napi::Value value) {
  napi_typedarray_type type;
  size_t size;
  void* data;
  napi_value buffer;
  const napi_status status = napi_get_typedarray_info(value.Env(), value, &type, &size, &data, &buffer, nullptr);
  if (status != napi_ok || type != napi_uint8_array) {
    throw Napi::TypeError::New(value.Env(),
                               "Expected bytes: a Buffer or Uint8Array. For text, pass Buffer.from(text).");
  }
  view_ = size == 0 ? std::string_view("") : std::string_view(static_cast<const char*>(data), size);
  const bool is_shared = !Napi::Value(value.Env(), buffer).IsArrayBuffer();
  if (is_shared) view_ = copy_.assign(view_);
}

TextView::TextView(Napi::Value value) : bytes_(LoadState::Get<TextBuffers>(value.Env()).bytes) {
  auto& units = UnitsOf(value);
  json::EncodeUtf8(units, bytes_);
  units.Reset();
}

TextView::TextView(Napi::Value tape, Napi::Value long_strings) : bytes_(LoadState::Get<TextBuffers>(tape.Env()).bytes) {
  const Napi::Env env = tape.Env();
  napi_typedarray_type type;
  void* data;
  size_t capacity;
  NAPI_THROW_IF_FAILED_VOID(env, napi_get_typedarray_info(env, tape, &type, &capacity, &data, nullptr, nullptr));
  const size_t size = type == napi_uint16_array && capacity > json::kPadding ? capacity - json::kPadding : 0;
  auto& units = UnitsOf(long_strings);
  const bool is_whole =
      json::WriteValue({{static_cast<const char16_t*>(data), size}, {units.begin(), units.size()}}, bytes_);
  units.Reset();
  if (!is_whole) throw Napi::TypeError::New(env, "Expected a value's tape.");
}

Napi::String AsciiString(Napi::Env env, std::string_view ascii) {
  napi_value string;
  NAPI_THROW_IF_FAILED(env, napi_create_string_latin1(env, ascii.data(), ascii.size(), &string), Napi::String());
  return {env, string};
}

Napi::String Utf8String(Napi::Env env, std::string_view text) {
  auto& units = LoadState::Get<TextBuffers>(env).units;
  json::DecodeUtf8(text, units);
  const Napi::String string = Napi::String::New(env, units.begin(), units.size());
  units.Reset();
  return string;
}

Napi::String HexString(Napi::Env env, const Digest& digest) {
  const auto hex = ToHex(digest);
  return AsciiString(env, {hex.data(), hex.size()});
}

}  // namespace airlock::addon
