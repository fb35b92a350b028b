// The one JSON parser: RFC 8259 with I-JSON's refusals, resumable at any byte, and without recursion.
#pragma once

#include <string_view>
#include <utility>

#include "json/escape.h"
#include "json/handler.h"
#include "json/utf8.h"
#include "json/window.h"

namespace airlock::json {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct Limits {
  // Offsets are 32 bits, canonical output can be over four times its input, and a JavaScript string ends near here.
  static constexpr size_t kCeilingBytes = size_t{500} << 20;

  size_t max_bytes = size_t{64} << 20;
  size_t max_depth = 256;
};

// `Events` is described in handler.h. A parser holds some 20 KB: keep one and reuse it.
template <typename Events>
class Parser {
 public:
  template <typename... Arguments>
  explicit Parser(Arguments&&... arguments) : handler_(std::forward<Arguments>(arguments)...) {}

  Events& handler() { return handler_; }
  const Nesting& nesting() const { return nesting_; }
  // Set once a call has returned false. Every later call then does, until Reset.
  const Failure& failure() const { return failure_; }
  bool is_ascii() const { return window_.is_ascii(); }
  // For a pointer that the handler has just been given.
  size_t OffsetOf(const char* at) const { return window_.OffsetOf(at); }

  // Starts a document. Resetting the handler is up to its owner.
  void Reset(Limits limits = {}) {
    limits_ = {std::min(limits.max_bytes, Limits::kCeilingBytes), limits.max_depth};
    window_.Reset();
    Release();
    failure_ = {};
    state_ = State::kStart;
    unread_ = window_.begin();
    is_ending_ = false;
  }

  // Frees what a large document needed, once it has ended.
  void Release() {
    nesting_.Reset();
    text_.Reset();
  }
  Failure TakeFailure() {
    Release();
    return std::move(failure_);
  }

  // For a document whose size is known, so that one that is too large is refused unread.
  bool Admits(size_t size) { return size <= limits_.max_bytes || RefuseSize(); }

  bool Parse(std::string_view document, Limits limits = {}) {
    Reset(limits);
    return Admits(document.size()) && Write(document) && End();
  }

  bool Write(std::string_view chunk) {
    const size_t room = limits_.max_bytes - window_.OffsetOf(window_.end());
    for (std::string_view rest = chunk.substr(0, room); !rest.empty() && !failed();) {
      rest = window_.Advance(unread_, rest);
      Run();
    }
    return !failed() && (chunk.size() <= room || RefuseSize());
  }

  bool End() {
    if (failed()) return false;
    // Only now is it known that a number standing alone has no more digits.
    is_ending_ = nesting_.depth() == 0;
    if (is_ending_ && unread_ != window_.end()) {
      window_.Advance(unread_, {});
      Run();
    }
    if (failed()) return false;
    if (is_ending_ && state_ == State::kAfterValue) return true;
    const bool is_empty = is_ending_ && unread_ == window_.end() && state_ != State::kInString;
    Fail(is_empty ? Problem::kEmpty : Problem::kTruncated, window_.OffsetOf(window_.end()));
    return false;
  }

 private:
  // What comes next. Each step below consumes that and returns the state after it.
  enum class State { kStart, kFirstKey, kKey, kInKey, kColon, kFirstElement, kValue, kInString, kAfterValue, kStopped };
  using Kind = Nesting::Kind;

  // Tests in a row, in the usual order, let the compiler turn each step's result into a direct jump.
  AIRLOCK_NOINLINE void Run() {
    const char* at = window_.begin();
    State state = state_;
    handler_.Resume(at);
    if (state == State::kStart) state = ReadByteOrderMark(at);
    while (state != State::kStopped) {
      if (state == State::kFirstKey) state = ReadFirstKey(at);
      if (state == State::kKey) state = ReadKey(at);
      if (state == State::kInKey) state = ReadRestOfString<State::kInKey>(at);
      if (state == State::kColon) state = ReadColon(at);
      if (state == State::kFirstElement) state = ReadFirstElement(at);
      if (state == State::kValue) state = ReadValue(at);
      if (state == State::kInString) state = ReadRestOfString<State::kInString>(at);
      if (state == State::kAfterValue) state = ReadAfterValue(at);
    }
    if (!failed()) handler_.Suspend(unread_);
  }

  AIRLOCK_INLINE State ReadByteOrderMark(const char*& at) {
    if (*at != kByteOrderMark[0]) return State::kValue;
    if (std::memcmp(at, kByteOrderMark.data(), kByteOrderMark.size()) != 0)
      return StopInWord(State::kStart, at, kByteOrderMark);
    handler_.Insignificant(at, at + kByteOrderMark.size());
    at += kByteOrderMark.size();
    return State::kValue;
  }

  AIRLOCK_INLINE char SkipWhitespace(const char*& at) {
    if (static_cast<uint8_t>(*at) > ' ') return *at;
    const char* const token = window_.NextToken(at);
    handler_.Insignificant(at, token);
    at = token;
    return *at;
  }

  AIRLOCK_INLINE State ReadFirstKey(const char*& at) {
    if (SkipWhitespace(at) == '}') return CloseObject(at);
    return at == window_.end() ? Suspend(State::kFirstKey, at) : State::kKey;
  }

  AIRLOCK_INLINE State ReadKey(const char*& at) {
    if (SkipWhitespace(at) != '"') return Unexpected(State::kKey, at, Problem::kExpectedKey);
    handler_.BeginMember(at);
    key_offset_ = window_.OffsetOf(at);
    return ReadString<State::kInKey>(at);
  }

  AIRLOCK_INLINE State ReadColon(const char*& at) {
    if (SkipWhitespace(at) != ':') return Unexpected(State::kColon, at, Problem::kExpectedColon);
    ++at;
    return State::kValue;
  }

  AIRLOCK_INLINE State ReadFirstElement(const char*& at) {
    if (SkipWhitespace(at) == ']') return CloseArray(at);
    return at == window_.end() ? Suspend(State::kFirstElement, at) : State::kValue;
  }

  AIRLOCK_INLINE State ReadValue(const char*& at) {
    const char first = SkipWhitespace(at);
    if (first == '"') return ReadString<State::kInString>(at);
    if (IsDigit(first) || first == '-') return ReadNumber(at);
    if (first == '{') return Open<Kind::kObject>(at);
    if (first == '[') return Open<Kind::kArray>(at);
    if (first == 'n') return ReadLiteral(at, "null");
    if (first == 't') return ReadLiteral(at, "true");
    if (first == 'f') return ReadLiteral(at, "false");
    return Unexpected(State::kValue, at, Problem::kExpectedValue);
  }

  AIRLOCK_INLINE State ReadAfterValue(const char*& at) {
    const char next = SkipWhitespace(at);
    const Kind kind = nesting_.kind();
    if (kind == Kind::kDocument) return Unexpected(State::kAfterValue, at, Problem::kTrailingContent);
    if (next == ',') {
      ++at;
      nesting_.NextPosition();
      return kind == Kind::kObject ? State::kKey : State::kValue;
    }
    if (next == ']' && kind == Kind::kArray) return CloseArray(at);
    if (next != '}' || kind != Kind::kObject) return Unexpected(State::kAfterValue, at, Problem::kExpectedSeparator);
    nesting_.EndKeys();
    handler_.EndMembers(at, nesting_.keys());
    return CloseObject(at);
  }

  template <Kind kKind>
  AIRLOCK_INLINE State Open(const char*& at) {
    if (nesting_.depth() >= limits_.max_depth) return Stop(State::kValue, at, {at, Problem::kTooDeep});
    ++at;
    kKind == Kind::kObject ? handler_.BeginObject() : handler_.BeginArray();
    nesting_.Open(kKind);
    return kKind == Kind::kObject ? State::kFirstKey : State::kFirstElement;
  }

  AIRLOCK_INLINE State CloseObject(const char*& at) {
    ++at;
    nesting_.CloseObject();
    handler_.EndObject();
    return State::kAfterValue;
  }

  AIRLOCK_INLINE State CloseArray(const char*& at) {
    ++at;
    nesting_.CloseArray();
    handler_.EndArray();
    return State::kAfterValue;
  }

  AIRLOCK_INLINE State ReadLiteral(const char*& at, std::string_view word) {
    if (std::memcmp(at, word.data(), word.size()) != 0) return StopInWord(State::kValue, at, word);
    handler_.Literal({at, word.size()});
    at += word.size();
    return State::kAfterValue;
  }

  AIRLOCK_INLINE State ReadNumber(const char*& at) {
    NumberToken number;
    const Scan scan = ScanNumber(at, number);
    if (static_cast<size_t>(scan.end - at) > kMaxNumberSize)
      return Stop(State::kValue, at, {at, Problem::kNumberTooLong});
    if (scan.end == window_.end() && (!is_ending_ || scan.problem != Problem::kNone)) return Suspend(State::kValue, at);
    if (scan.problem != Problem::kNone) return Stop(State::kValue, at, scan);
    const Problem problem = Overflows(number) ? Problem::kNumberOverflow : handler_.Number(number);
    if (problem != Problem::kNone) return Stop(State::kValue, at, {at, problem});
    at = scan.end;
    return State::kAfterValue;
  }

  // A string with no escape that ends in this window is handed over where it lies.
  template <State kInside>
  AIRLOCK_INLINE State ReadString(const char*& at) {
    const char* const begin = ++at;
    const char* const stop = window_.NextStringStop(begin);
    if (*stop != '"') {
      text_.Truncate(0);
      return kInside;
    }
    at = stop + 1;
    return EndString<kInside>({begin, static_cast<size_t>(stop - begin)});
  }

  template <State kInside>
  AIRLOCK_INLINE State ReadRestOfString(const char*& at) {
    constexpr bool kDecodes = kInside == State::kInKey || Events::kWantsStrings;
    const Scan scan = ScanRestOfString<kDecodes>(at);
    if (scan.problem != Problem::kNone) return Stop(kInside, scan.end, scan);
    at = scan.end;
    return EndString<kInside>(text_.view());
  }

  template <bool kDecodes>
  AIRLOCK_NOINLINE Scan ScanRestOfString(const char* at) {
    for (;;) {
      const char* const stop = window_.NextStringStop(at);
      if constexpr (kDecodes) text_.AppendPadded(at, static_cast<size_t>(stop - at));
      if (*stop != '\\') return ScanEndOfString(stop);
      at = stop;
      do {
        const Scan escape = ScanEscape<kDecodes>(at);
        if (escape.problem != Problem::kNone) return escape;
        at = escape.end;
      } while (*at == '\\');
    }
  }

  template <bool kDecodes>
  AIRLOCK_INLINE Scan ScanEscape(const char* at) {
    if (const char escaped = kShortEscapes[static_cast<uint8_t>(at[1])]; escaped != 0) {
      if constexpr (kDecodes) text_.Push(escaped);
      return {at + 2};
    }
    char32_t code = 0;
    const Scan escape = ScanLongEscape(at, window_.end(), code);
    if (escape.problem != Problem::kNone) return escape;
    handler_.LongEscape(at, escape.end, code);
    if constexpr (kDecodes) AppendUtf8(text_, code);
    return escape;
  }

  AIRLOCK_INLINE Scan ScanEndOfString(const char* stop) const {
    if (*stop == '"') return {stop + 1};
    if (stop == window_.end()) return {stop, Problem::kTruncated};
    if (static_cast<uint8_t>(*stop) < ' ') return {stop, Problem::kControlCharacter};
    return ScanUtf8(stop, window_.end());
  }

  template <State kInside>
  AIRLOCK_INLINE State EndString(std::string_view text) {
    if constexpr (kInside == State::kInString) {
      if constexpr (Events::kWantsStrings) handler_.String(text);
      return State::kAfterValue;
    } else if (nesting_.AddKey(text)) {
      handler_.Key(text);
      return State::kColon;
    } else {
      Fail(Problem::kDuplicateKey, key_offset_);
      return State::kStopped;
    }
  }

  // The next window will begin with the bytes from `token` on.
  AIRLOCK_INLINE State Suspend(State state, const char* token) {
    state_ = state;
    unread_ = token;
    return State::kStopped;
  }

  // Waits for more input if the token was only cut short, and otherwise fails.
  AIRLOCK_INLINE State Stop(State state, const char* token, Scan scan) {
    if (scan.problem == Problem::kTruncated) return Suspend(state, token);
    Fail(scan.problem, window_.OffsetOf(scan.end));
    return State::kStopped;
  }

  AIRLOCK_INLINE State StopInWord(State state, const char* token, std::string_view word) {
    const char* const at = std::mismatch(word.begin(), word.end(), token).second;
    return Stop(state, token, {at, at == window_.end() ? Problem::kTruncated : Problem::kExpectedValue});
  }

  AIRLOCK_INLINE State Unexpected(State state, const char* at, Problem problem) {
    if (at == window_.end()) return Suspend(state, at);
    // UTF-16 and UTF-32 show in the first two bytes, by their mark or a zero.
    const bool is_wide = window_.OffsetOf(at) < 2 && (*at == 0 || static_cast<uint8_t>(*at) >= 0xFE);
    return Stop(state, at, {at, is_wide ? Problem::kOtherEncoding : problem});
  }

  bool RefuseSize() {
    failure_ = {Problem::kTooLarge, limits_.max_bytes, {}};
    return false;
  }
  AIRLOCK_NOINLINE void Fail(Problem problem, size_t offset) { failure_ = {problem, offset, nesting_.CurrentPath()}; }
  bool failed() const { return failure_.problem != Problem::kNone; }

  Window window_;
  Events handler_;
  Nesting nesting_;
  // A string being decoded.
  Growable<char> text_;
  Limits limits_;
  Failure failure_;
  State state_ = State::kStart;
  const char* unread_ = window_.begin();
  size_t key_offset_ = 0;
  bool is_ending_ = false;
};

}  // namespace airlock::json
