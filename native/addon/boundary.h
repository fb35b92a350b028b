#pragma once

#include <napi.h>

#include <string_view>

namespace airlock::addon {

// The whole block is made here, since joining its lines in JavaScript would copy the body once more.
Napi::Value SealToJs(std::string_view json, Napi::Value attributes);

}  // namespace airlock::addon
