// What every binding that runs the JSON parser needs.
#pragma once

#include <napi.h>

#include "json/failure.h"

namespace airlock::json {
struct Limits;
enum class BigIntegers : uint8_t;
}  // namespace airlock::json

namespace airlock::addon {

// The two numbers that `maxBytesOf` and `maxDepthOf` in lib/json/limits.ts give.
json::Limits LimitsOf(Napi::Value max_bytes, Napi::Value max_depth);

// What `bigIntegerRuleOf` in lib/json/canonicalize.ts gives.
json::BigIntegers BigIntegersOf(Napi::Value rule);

// The JSON text of a `PathStep[]` (lib/json/path.ts). A peer chooses how many steps there are, and N-API is slow at
// each.
Napi::Value PathToJs(Napi::Env env, const json::Path& path);

// A `Refusal`, which `explainRefusal` in lib/json/refusal.ts turns into an AirlockError. It holds keys, which are peer
// text, so it must never reach a user as it is.
Napi::Object RefusalToJs(Napi::Env env, const json::Failure& failure);

// Leaves that refusal pending as the exception. Return the result from the binding at once.
Napi::Value ThrowRefusal(Napi::Env env, const json::Failure& failure);

}  // namespace airlock::addon
