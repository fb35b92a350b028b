#pragma once

#include <napi.h>

#include <vector>

#include "json/locate.h"

namespace airlock::json {
struct Inspection;
}

namespace airlock::addon {

// A `NativeFinding[]`, for `readFindings` in lib/json/findings.ts.
Napi::Array FindingsToJs(Napi::Env env, const std::vector<json::LocatedFinding>& findings);

// A `NativeInspection`, for lib/json/inspect.ts.
Napi::Value InspectionToJs(Napi::Env env, const json::Inspection& inspection);

}  // namespace airlock::addon
