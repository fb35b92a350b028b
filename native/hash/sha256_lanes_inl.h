// Drives one or two hashes through a `Hash` that knows the CPU's SHA-256 instructions.

template <size_t... kGroups>
AIRLOCK_INLINE void AddBlock(Hash& hash, const char* block, std::index_sequence<kGroups...>) {
  const Hash before = hash;
  (hash.FourRounds<kGroups>(block), ...);
  hash.AddState(before);
}

template <size_t... kGroups>
AIRLOCK_INLINE void AddBlocks(Hash& first, const char* first_block, Hash& second, const char* second_block,
                              std::index_sequence<kGroups...>) {
  const Hash first_before = first, second_before = second;
  ((first.FourRounds<kGroups>(first_block), second.FourRounds<kGroups>(second_block)), ...);
  first.AddState(first_before);
  second.AddState(second_before);
}

void Compress(Sha256Lane lane, size_t block_count) {
  Hash hash = Hash::Load(lane.state);
  for (size_t i = 0; i < block_count; ++i) AddBlock(hash, lane.blocks + 64 * i, std::make_index_sequence<16>());
  hash.Store(lane.state);
}

void CompressBoth(Sha256Lane first, Sha256Lane second, size_t block_count) {
  Hash first_hash = Hash::Load(first.state), second_hash = Hash::Load(second.state);
  for (size_t i = 0; i < block_count; ++i) {
    AddBlocks(first_hash, first.blocks + 64 * i, second_hash, second.blocks + 64 * i, std::make_index_sequence<16>());
  }
  first_hash.Store(first.state);
  second_hash.Store(second.state);
}
