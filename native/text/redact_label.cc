#include "text/redact_label.h"

#include <array>

#include "text/redact_chars.h"

namespace airlock::text {
namespace {

using namespace chars;

struct Vocabulary {
  Label label;
  std::string_view words;
};

// A label of two words is written without its space, which also covers "apikey" beside "api_key" and "apiKey".
constexpr Vocabulary kVocabulary[] = {
    {Label::kNone, "number numbers no nr num nummer numero is was value at on me us s "},
    {Label::kId, "id ids "},
    {Label::kReference,
     "orderid order orders invoice ref reference tracking sku serial timestamp time ts version build isbn ean gtin "
     "imei "
     "transaction ticket booking confirmation part po case shipment nonce seq pagetoken nexttoken synctoken "
     "continuationtoken paginationtoken cursortoken "},
    {Label::kCard, "card cards cc ccn pan visa mastercard amex creditcard cardnumber kreditkarte tarjeta carte "},
    {Label::kPhone,
     "phone phones telephone tel mobile cell cellphone fax whatsapp msisdn phonenumber telefon telefono telefone "},
    {Label::kCall, "call dial ring text contact sms "},
    {Label::kPassport, "passport passports passportid reisepass passeport pasaporte passaporto passaporte "},
    {Label::kNationalId,
     "ssn nino aadhaar dni nie cpf bsn pesel nric personnummer nationalid nationalidentity socialsecurity "
     "socialinsurance nationalinsurance taxid taxpayerid "},
    {Label::kSecret, "secret apikey accesskey secretkey privatekey accountkey subscriptionkey apitoken "},
    {Label::kToken, "token credential credentials "},
    {Label::kPassword, "password passwd pwd passphrase passwort "},
    {Label::kAuthorization, "authorization "},
};

// Words are hashed from their last letter to their first, as they are read. Sixty-four bits stand in for the word.
constexpr uint64_t kEmptyHash = 0xCBF29CE484222325;
constexpr uint64_t Mix(uint64_t hash, char letter) {
  return (hash ^ static_cast<uint8_t>(letter | 0x20)) * 0x100000001B3;
}

struct Slot {
  uint64_t hash = 0;
  Label label = Label::kUnknown;
};
constexpr size_t kSlots = 1024;
constexpr size_t FirstSlot(uint64_t hash) { return (hash >> 24) % kSlots; }

constexpr auto kTable = [] {
  std::array<Slot, kSlots> table{};
  for (const auto& [label, words] : kVocabulary) {
    for (size_t end = words.size(); end > 0;) {
      uint64_t hash = kEmptyHash;
      for (--end; end > 0 && words[end - 1] != ' '; --end) hash = Mix(hash, words[end - 1]);
      size_t slot = FirstSlot(hash);
      while (table[slot].hash != 0) slot = (slot + 1) % kSlots;
      table[slot] = {hash, label};
    }
  }
  return table;
}();

Label Find(uint64_t hash) {
  size_t slot = FirstSlot(hash);
  while (kTable[slot].hash != 0 && kTable[slot].hash != hash) slot = (slot + 1) % kSlots;
  return kTable[slot].label;
}

// Mixes in the word that ends at `end`, and returns where it starts. A capital after a small letter starts a word.
size_t MixWord(std::string_view text, size_t end, uint64_t& hash) {
  while (end > 0 && IsLetter(text[end - 1]) && !IsEscapeLetter(text, end - 1)) {
    hash = Mix(hash, text[--end]);
    if (IsUpper(text[end]) && IsLower(At(text, end - 1))) break;
  }
  return end;
}

size_t SkipToWord(std::string_view text, size_t end) {
  while (end > 0 && (!IsAlnum(text[end - 1]) || IsEscapeLetter(text, end - 1)) && (text[end - 1] & 0x80) == 0) --end;
  return end;
}

}  // namespace

Label LabelAtEnd(std::string_view text, int unknown_words) {
  constexpr size_t kReach = 48;
  constexpr int kMostFillers = 3;
  const bool whole = text.size() <= kReach;
  if (!whole) text.remove_prefix(text.size() - kReach);

  Label nothing_found = whole ? Label::kNone : Label::kUnknown;
  int fillers = 0;
  for (size_t end = SkipToWord(text, text.size()); end > 0;) {
    if (!IsLetter(text[end - 1])) return Label::kUnknown;
    uint64_t hash = kEmptyHash;
    end = SkipToWord(text, MixWord(text, end, hash));
    const Label single = Find(hash);
    if (single == Label::kNone) {
      if (++fillers > kMostFillers) return Label::kUnknown;
      continue;
    }
    if (MixWord(text, end, hash) != end) {
      if (const Label pair = Find(hash); pair > Label::kUnknown) return pair;
    }
    if (single != Label::kUnknown || unknown_words-- == 0) return single;
    nothing_found = Label::kUnknown;
  }
  return nothing_found;
}

}  // namespace airlock::text
