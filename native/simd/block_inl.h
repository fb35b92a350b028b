// 64 bytes held in one kernel's registers. Each kernel's header includes this after defining its `Vector`.
// A test gives a mask whose bit i answers for byte i. All comparisons are unsigned.
struct Block {
  static constexpr size_t kSize = 64;
  static constexpr size_t kParts = kSize / Vector::kSize;

  Vector parts[kParts];

// A macro, because a lambda would not inherit the kernel's target on every compiler.
#define AIRLOCK_EACH_PART(expression)                               \
  Block result;                                                     \
  for (size_t i = 0; i < kParts; ++i) result.parts[i] = expression; \
  return result

  static AIRLOCK_INLINE Block Splat(uint8_t byte) { AIRLOCK_EACH_PART(Vector::Splat(byte)); }
  static AIRLOCK_INLINE Block Load(const void* from) {
    AIRLOCK_EACH_PART(Vector::Load(static_cast<const uint8_t*>(from) + i * Vector::kSize));
  }
  // Reads only `size` bytes, at most 64. The rest are zero.
  static AIRLOCK_INLINE Block LoadPartial(const void* from, size_t size) {
    Block result;
    Vector::LoadPartial(static_cast<const uint8_t*>(from), size, result.parts);
    return result;
  }
  // Reads 64 16-bit units as a byte each. A unit that is not ASCII gives some byte that is not either.
  static AIRLOCK_INLINE Block LoadNarrowed(const char16_t* from) {
    AIRLOCK_EACH_PART(Vector::LoadNarrowed(from + i * Vector::kSize));
  }
  // A mask of the first `count` bytes, at most 64.
  static AIRLOCK_INLINE uint64_t First(size_t count) {
    return count < kSize ? (uint64_t{1} << count) - 1 : ~uint64_t{0};
  }

  AIRLOCK_INLINE void Store(void* to) const {
    for (size_t i = 0; i < kParts; ++i) parts[i].Store(static_cast<uint8_t*>(to) + i * Vector::kSize);
  }
  // Writes each byte as a 16-bit unit.
  AIRLOCK_INLINE void StoreWidened(char16_t* to) const {
    for (size_t i = 0; i < kParts; ++i) parts[i].StoreWidened(to + i * Vector::kSize);
  }

  // These three give how many items they wrote, and may write up to 64 whatever that is.
  // The bytes that `mask` has a bit for.
  AIRLOCK_INLINE uint32_t StoreCompressed(uint64_t mask, void* to) const {
    Vector::StoreCompressed(parts, mask, static_cast<uint8_t*>(to));
    return static_cast<uint32_t>(std::popcount(mask));
  }
  // For each bit of `mask`, `base` plus the number of lower bits in `among`, which must include `mask`.
  static AIRLOCK_INLINE uint32_t StoreRanks(uint64_t mask, uint64_t among, uint32_t base, uint32_t* to) {
    Vector::StoreRanks(mask, among, base, to);
    return static_cast<uint32_t>(std::popcount(mask));
  }
  // For each bit of `mask`, `base` plus its place.
  static AIRLOCK_INLINE uint32_t StorePlaces(uint64_t mask, uint32_t base, uint32_t* to) {
    return StoreRanks(mask, ~uint64_t{0}, base, to);
  }

  AIRLOCK_INLINE Block operator&(const Block& other) const { AIRLOCK_EACH_PART(parts[i].And(other.parts[i])); }
  AIRLOCK_INLINE Block operator|(const Block& other) const { AIRLOCK_EACH_PART(parts[i].Or(other.parts[i])); }
  AIRLOCK_INLINE Block operator^(const Block& other) const { AIRLOCK_EACH_PART(parts[i].Xor(other.parts[i])); }
  // Wraps around.
  AIRLOCK_INLINE Block operator+(const Block& other) const { AIRLOCK_EACH_PART(parts[i].Add(other.parts[i])); }
  // Stops at zero.
  AIRLOCK_INLINE Block SaturatingSub(uint8_t byte) const {
    AIRLOCK_EACH_PART(parts[i].SaturatingSub(Vector::Splat(byte)));
  }
  AIRLOCK_INLINE Block LowNibbles() const { return *this & Splat(0x0F); }
  AIRLOCK_INLINE Block HighNibbles() const { AIRLOCK_EACH_PART(parts[i].HighNibbles()); }
  // Replaces each byte, which must be under 16, by its entry in a table of 16.
  AIRLOCK_INLINE Block Lookup(const uint8_t* table) const { AIRLOCK_EACH_PART(parts[i].Lookup(table)); }

#undef AIRLOCK_EACH_PART

  AIRLOCK_INLINE uint64_t Equal(const Block& other) const { return Vector::Equal(parts, other.parts); }
  AIRLOCK_INLINE uint64_t Equal(uint8_t byte) const { return Equal(Splat(byte)); }
  AIRLOCK_INLINE uint64_t NonZero() const { return ~Equal(0); }
  AIRLOCK_INLINE uint64_t NonAscii() const { return Vector::HighBits(parts); }
  AIRLOCK_INLINE uint64_t AtMost(uint8_t byte) const { return SaturatingSub(byte).Equal(0); }
  // Both ends included.
  AIRLOCK_INLINE uint64_t InRange(uint8_t low, uint8_t high) const {
    return (*this + Splat(static_cast<uint8_t>(-low))).AtMost(static_cast<uint8_t>(high - low));
  }
};
