// Base64 and hex. A run is decoded once, as a stream of bits; text is then sought in it at each shift that a stray
// character before the payload could cause.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "simd/platform.h"
#include "text/screen/hidden.h"

namespace airlock::text {
constexpr uint32_t kProbeStride = 6, kProbeSize = 7;
// For the shifts by 0, 2, 4 and 6 bits: a bit for each of 64 probes, set if it may lie in text.
using ProbeResults = std::array<uint64_t, 4>;
}  // namespace airlock::text

#define AIRLOCK_KERNEL_SOURCE "text/screen/binary_runs_inl.h"
#include "simd/each_kernel.h"

namespace airlock::text {
namespace {

constexpr uint8_t kNotADigit = 0x80;
constexpr uint32_t kShortestText = 12;

// The standard and the URL-safe alphabets.
constexpr auto kBase64Values = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNotADigit);
  constexpr char kAlphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (uint8_t value = 0; value < 64; ++value) values[static_cast<uint8_t>(kAlphabet[value])] = value;
  values['-'] = 62, values['_'] = 63;
  return values;
}();

constexpr auto kHexValues = [] {
  std::array<uint8_t, 256> values{};
  for (size_t byte = 0; byte < 256; ++byte) {
    const uint32_t value = HexValue(static_cast<uint8_t>(byte));
    values[byte] = value < 16 ? static_cast<uint8_t>(value) : kNotADigit;
  }
  return values;
}();

bool IsBase64(uint8_t byte) { return kBase64Values[byte] != kNotADigit; }
bool IsHex(uint8_t byte) { return kHexValues[byte] != kNotADigit; }
bool IsHexPair(const uint8_t* at) { return IsHex(at[0]) && IsHex(at[1]) && !IsHex(at[2]); }

// The decoded bits of one run, followed by 16 zero bytes.
struct Bits {
  const uint8_t* bytes;
  uint32_t size;
  uint32_t shift;

  uint8_t operator[](size_t at) const { return static_cast<uint8_t>((bytes[at] << 8 | bytes[at + 1]) >> (8 - shift)); }

  // The size of the printable character at `at`, or 0.
  uint32_t CharacterSize(uint32_t at) const {
    const uint8_t lead = (*this)[at];
    if (lead < 0x80) return lead >= 0x20 || (lead >= '\t' && lead <= '\r');
    const uint32_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
    for (uint32_t i = 1; i < length; ++i) {
      if (((*this)[at + i] & 0xC0) != 0x80) return 0;
    }
    return length;
  }
};

// Appends the stretch of text that a probe lies in, as a line, and gives its end.
uint32_t AppendStretch(const Bits bits, uint32_t probe, uint32_t done, std::string& out) {
  // The probe before this one failed, so the text starts after the start of that.
  uint32_t start = std::max(done, probe - std::min(probe, kProbeStride)), end = start;
  for (;;) {
    const uint32_t size = end < bits.size ? bits.CharacterSize(end) : 0;
    if (size == 0 && end > probe + 2) break;
    end += std::max(size, 1u);
    if (size == 0) start = end;
  }
  if (end - start >= kShortestText) {
    const size_t written = out.size();
    out.resize(written + end - start + 1, '\n');
    char* const line = out.data() + written;
    for (size_t at = start; at < end; ++at) line[at - start] = static_cast<char>(bits[at]);
  }
  return end;
}

void Probe(const uint8_t* bytes, uint32_t size, std::vector<ProbeResults>& results) {
  results.clear();
  const uint32_t count = size < kProbeSize ? 0 : (size - kProbeSize) / kProbeStride + 1;
  for (uint32_t first = 0; first < count; first += 64) {
    results.push_back(AIRLOCK_DISPATCH(ProbeForText)(bytes + first * kProbeStride, std::min(64u, count - first)));
  }
}

void AppendText(const Bits bits, const std::vector<ProbeResults>& results, std::string& out) {
  for (uint32_t group = 0, done = 0; group < results.size(); ++group) {
    for (uint64_t passed = results[group][bits.shift / 2]; passed != 0; passed &= passed - 1) {
      const uint32_t probe = (64 * group + static_cast<uint32_t>(std::countr_zero(passed))) * kProbeStride;
      if (probe >= done) done = AppendStretch(bits, probe, done, out);
    }
  }
}

// Each of these decodes into `out` from `at`, which it moves past the run, and returns the number of bytes.
uint32_t DecodeBase64(const uint8_t* text, uint32_t& at, uint8_t* out) {
  uint32_t size = 0, line = at, pending = 0, pending_bits = 0;
  for (;; ++at) {
    if (pending_bits == 0 && IsBase64(text[at])) {
      const uint32_t read = AIRLOCK_DISPATCH(DecodeBase64Groups)(text + at, out + size);
      at += read, size += read / 4 * 3;
    }
    if (!IsBase64(text[at])) {
      // Mail and PEM wrap at 76 and 64. A short last line would be missed as a run of its own.
      const uint32_t next = at + (text[at] == '\r');
      if (text[next] != '\n' || (at - line != 64 && at - line != 76)) break;
      at = next, line = next + 1;
      continue;
    }
    pending = pending << 6 | kBase64Values[text[at]], pending_bits += 6;
    if (pending_bits >= 8) pending_bits -= 8, out[size++] = static_cast<uint8_t>(pending >> pending_bits);
  }
  out[size] = static_cast<uint8_t>(pending << (8 - pending_bits));
  return size + 1;
}

uint32_t DecodeHex(const uint8_t* text, uint32_t& at, uint32_t stride, uint8_t* out) {
  uint32_t size = 0;
  for (; IsHex(text[at]) && IsHex(text[at + 1]); at += stride) {
    out[size++] = static_cast<uint8_t>(kHexValues[text[at]] << 4 | kHexValues[text[at + 1]]);
  }
  out[size] = static_cast<uint8_t>(kHexValues[text[at]] << 4);
  return size + 1;
}

// Prose that is encoded in the middle of a sentence is hiding. A whole value, or a field of quoted JSON, is a file.
bool HidesProse(const uint8_t* text, uint32_t start, std::string_view decoded) {
  constexpr ptrdiff_t kSpacesInProse = 4;
  if (start < 3) return false;
  const bool is_quoted = text[start - 1] == '"' || text[start - 1] == '\'' || text[start - 1] == '`';
  const bool in_sentence = is_quoted ? text[start - 2] == ' ' && text[start - 3] != ':' : text[start - 1] == ' ';
  const auto is_plain = [](char each) { return each == ' ' || (each >= 'a' && each <= 'z'); };
  return in_sentence && std::count(decoded.begin(), decoded.end(), ' ') >= kSpacesInProse &&
         4 * static_cast<size_t>(std::count_if(decoded.begin(), decoded.end(), is_plain)) >= 3 * decoded.size();
}

}  // namespace

void HiddenTextSearch::FindBinaryRuns() const {
  constexpr uint32_t kShortestHex = 20;
  const uint8_t* text = words.text;
  // The kernels are done with this, and a run decodes to less than its own size.
  uint8_t* bytes = words.folded.get();
  std::vector<ProbeResults> results;
  const auto report = [&](uint32_t start, uint32_t size, uint32_t shift_step) {
    std::fill_n(bytes + size, 16, uint8_t{0});
    Probe(bytes, size, results);
    scratch.clear();
    for (uint32_t shift = 0; shift < 8; shift += shift_step) AppendText({bytes, size, shift}, results, scratch);
    if (scratch.empty()) return;
    if (HidesProse(text, start, scratch)) sink.Concealed(start, false);
    sink.Decoded(start, scratch);
  };

  // Each kind keeps its own place, since a run of one may lie within a run of another.
  uint32_t pairs_done = 0, hex_done = 0, base64_done = 0;
  for (uint32_t at = begin; (at = NextBit(words.runs.get(), at, limit)) < limit; ++at) {
    uint32_t start = at;
    if (at >= pairs_done && IsHexPair(text + at) && IsHexPair(text + at + 3)) {
      while (start >= pairs_done + 3 && IsHexPair(text + start - 3)) start -= 3;
      report(start, DecodeHex(text, pairs_done = start, 3, bytes), 8);
    }
    if (at < pairs_done) continue;
    if (at >= hex_done) {
      while (start > hex_done && IsHex(text[start - 1])) --start;
      const uint32_t size = DecodeHex(text, hex_done = start, 2, bytes);
      const bool is_hex = hex_done - start >= kShortestHex;
      if (is_hex) report(start, size, 4);
      if (is_hex && !IsBase64(text[start - 1]) && !IsBase64(text[hex_done + IsHex(text[hex_done])]))
        base64_done = hex_done;
    }
    if (at >= base64_done) {
      for (start = at; start > base64_done && IsBase64(text[start - 1]);) --start;
      report(start, DecodeBase64(text, base64_done = start, bytes), 2);
    }
  }
}

}  // namespace airlock::text
