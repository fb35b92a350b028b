// Between JavaScript values and the core's plain types.
#pragma once

#include <napi.h>

#include <string>
#include <string_view>

#include "hash/sha256.h"
#include "json/growable.h"

namespace airlock::addon {

// The bytes of a Uint8Array, good until JavaScript next runs (reading a property may run a getter), so take it last.
// Shared memory is copied, because another thread could change it between two passes. A detached array is empty.
class ByteView {
 public:
  // Throws a TypeError for anything but a Uint8Array.
  explicit ByteView(Napi::Value value);
  ByteView(const ByteView&) = delete;
  ByteView& operator=(const ByteView&) = delete;

  std::string_view view() const { return view_; }
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(view_.data()); }
  size_t size() const { return view_.size(); }

 private:
  std::string_view view_;
  std::string copy_;
};

// A JavaScript string as padded UTF-8, made several times faster than N-API does. A lone surrogate becomes U+FFFD.
// Every TextView of a load shares one buffer, so only the latest is good.
class TextView {
 public:
  // Throws a TypeError for anything but a string.
  explicit TextView(Napi::Value value);
  // The JSON of a value, from the members of a `ValueTape` (lib/json/value-tape.ts).
  TextView(Napi::Value tape, Napi::Value long_strings);
  TextView(const TextView&) = delete;
  TextView& operator=(const TextView&) = delete;
  ~TextView() { bytes_.Reset(); }

  std::string_view view() const { return bytes_.view(); }

 private:
  json::Growable<char>& bytes_;
};

// Faster than Napi::String::New, which has to decode UTF-8.
Napi::String AsciiString(Napi::Env env, std::string_view ascii);
// The text must be valid UTF-8.
Napi::String Utf8String(Napi::Env env, std::string_view text);
Napi::String HexString(Napi::Env env, const Digest& digest);

}  // namespace airlock::addon
