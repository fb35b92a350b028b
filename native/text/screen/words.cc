#include "text/screen/words.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "text/unicode.h"

#define AIRLOCK_KERNEL_SOURCE "text/screen/words_inl.h"
#include "simd/each_kernel.h"

namespace airlock::text {
namespace {

constexpr Marks kKnownMark = Marks{1} << 63;
constexpr Marks kSpaceMark = Marks{1} << 62;
constexpr Marks kTerminators = MarkOf('.') | MarkOf('!') | MarkOf('?');

constexpr auto kMarksOfByte = [] {
  std::array<Marks, 128> marks{};
  for (uint8_t byte = 0; byte < 128; ++byte) marks[byte] = MarkOf(byte);
  marks[' '] = marks['\t'] = kSpaceMark;
  return marks;
}();

// Left unwritten, so that the pages a text never reaches cost nothing.
template <typename Item>
void Allocate(std::unique_ptr<Item[]>& items, size_t count) {
  items.reset(new Item[count]);
}

}  // namespace

void Words::Split(const uint8_t* new_text, uint32_t size, const uint64_t* breaks) {
  if (size + kTextPadding > capacity) {
    const size_t wanted = 2 * size_t{size} + kTextPadding;
    capacity = 0;
    Allocate(letters, 2 * wanted);
    Allocate(folded, wanted);
    Allocate(traits, wanted);
    Allocate(starts, wanted);
    Allocate(sources, wanted);
    Allocate(marks, wanted);
    for (auto* bits : {&escapes, &runs, &unusual}) Allocate(*bits, wanted / 64);
    capacity = wanted;
  }
  text = new_text;
  text_size = size;
  AIRLOCK_DISPATCH(SplitWords)(*this, breaks);
  std::fill_n(marks.get(), count + 1, 0);
}

Marks Words::ReadMarks(uint32_t word) const {
  const Character* table = CharacterTable();
  const uint32_t floor = word == 0 ? 0 : sources[word - 1];
  Marks found = kKnownMark;
  for (uint32_t at = sources[word]; at > floor;) {
    const uint8_t byte = text[--at];
    if ((byte & 0xC0) == 0x80) continue;
    const Character character = byte < 0x80 ? table[byte] : Describe(DecodeUtf8(text + at).code_point, table);
    if (character.length == 0) {
      const Marks mark = kMarksOfByte[character.bytes[0]];
      // An ASCII full stop ends a sentence only before a space: not in "a.b" or "i.g.n.o.r.e".
      if ((mark & kTerminators) != 0 && (byte >= 0x80 || (found & (kSpaceMark | kLineMark)) != 0)) found |= kStopMark;
      found |= mark;
    } else if ((byte == 'n' || byte == 't') && at > 0 && text[at - 1] == '\\') {
      found |= byte == 'n' ? kLineMark : kSpaceMark;
    } else {
      break;
    }
  }
  return found;
}

}  // namespace airlock::text
