#pragma once

#include <napi.h>

#include "text/screener.h"

namespace airlock::addon {

// Reads what prepareScreen() in lib/json/screen.ts returned; hand the result to text::Screener, on any thread.
// Throws a TypeError for any other value.
const text::ScreenSettings& ScreenSettingsOf(Napi::Value prepared);

}  // namespace airlock::addon
