# The prebuilt binaries are built from here, through cmake-js. A build from source uses binding.gyp.
cmake_minimum_required(VERSION 3.19)
set(CMAKE_OSX_DEPLOYMENT_TARGET 11.0 CACHE STRING "The oldest macOS that the binary loads on")
project(airlock LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(MSVC)
  add_compile_options(/utf-8 /WX)
else()
  add_compile_options(-Wall -Wextra -Werror)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/sources.json)
file(READ native/sources.json source_groups)

function(add_source_group target group)
  string(JSON count LENGTH "${source_groups}" ${group})
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON name GET "${source_groups}" ${group} ${index})
    target_sources(${target} PRIVATE native/${name})
  endforeach()
endfunction()

# Free of Node's headers, so that other programs can link it.
add_library(airlock_core OBJECT)
add_source_group(airlock_core core)
target_include_directories(airlock_core PUBLIC native)

add_library(airlock SHARED ${CMAKE_JS_SRC})
add_source_group(airlock addon)
set_target_properties(airlock PROPERTIES PREFIX "" SUFFIX ".node")
target_include_directories(airlock SYSTEM PRIVATE ${CMAKE_JS_INC})
target_link_libraries(airlock PRIVATE airlock_core ${CMAKE_JS_LIB})
target_compile_definitions(airlock PRIVATE
  NAPI_VERSION=9
  NAPI_CPP_EXCEPTIONS
  NODE_ADDON_API_CPP_EXCEPTIONS_ALL
  NODE_ADDON_API_DISABLE_DEPRECATED
  NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The prebuilt binaries carry their own C++ runtime, which must neither use nor replace Node's.
  target_link_options(airlock PRIVATE "-Wl,--version-script=${PROJECT_SOURCE_DIR}/native/addon/exports.map"
                      $<$<CONFIG:Release>:-s>)
elseif(MSVC)
  # Windows links against an import library, made here from the list of Node-API's functions.
  execute_process(COMMAND ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET}
                  ${CMAKE_STATIC_LINKER_FLAGS} COMMAND_ERROR_IS_FATAL ANY)
endif()

include(fuzz/sanitizers.cmake)
