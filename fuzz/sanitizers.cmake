# With AIRLOCK_FUZZ on, the core and the addon are built with ASan and UBSan, beside one libFuzzer program per harness.
option(AIRLOCK_FUZZ "Build the fuzzers and a sanitized addon. Needs clang and Linux" OFF)
if(NOT AIRLOCK_FUZZ)
  return()
endif()

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
# Assertions stay on: ours, and libstdc++'s, which see an index past a view that is still inside its allocation.
target_compile_options(airlock_core PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link -O1 -gline-tables-only
                       -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)
target_link_options(airlock PRIVATE ${sanitizers} -shared-libasan)

file(GLOB harnesses CONFIGURE_DEPENDS fuzz/native/*.cc)
foreach(harness ${harnesses})
  get_filename_component(name ${harness} NAME_WE)
  add_executable(fuzz_${name} ${harness})
  target_link_libraries(fuzz_${name} PRIVATE airlock_core)
  target_link_options(fuzz_${name} PRIVATE ${sanitizers} -fsanitize=fuzzer)
endforeach()
