# Links torchlet-relaxed.wasm and torchlet-plain.wasm, each with Emscripten's JavaScript beside it.
set(TORCHLET_LINK_FLAGS -Os CACHE STRING "How the wasm files are optimised; add --profiling-funcs to keep names")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(torchlet_bindings OBJECT ${sources} ${TORCHLET_GENERATED}/bindings/table.gen.cpp)
torchlet_configure(torchlet_bindings -Oz)
target_include_directories(torchlet_bindings PRIVATE ${PROJECT_SOURCE_DIR})
set_source_files_properties(calls.cpp handles.cpp parking.cpp wire.cpp PROPERTIES COMPILE_OPTIONS "${TORCHLET_EVERY_CALL}")
set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS "-matomics;-fno-lto")
target_link_libraries(torchlet_bindings PRIVATE pthreadpool)

foreach(variant relaxed plain)
  add_executable(torchlet-${variant} $<TARGET_OBJECTS:torchlet_bindings>)
  # A later JavaScript library overrides an earlier one.
  target_link_libraries(torchlet-${variant} PRIVATE
    torchlet::${variant} pthreadpool embind --js-library=${CMAKE_CURRENT_SOURCE_DIR}/unused_types.js)
  target_link_options(torchlet-${variant} PRIVATE
    ${TORCHLET_LINK_FLAGS} --no-entry -Wno-version-check -Wl,--wrap=strtod
    # For scripts/size/order.js. Data that is cut up around its zeros is shorter, but compresses worse.
    -sBINARYEN_EXTRA_PASSES=--reorder-functions,--skip-pass=memory-packing
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0 -sASSERTIONS=0
    -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
    # The package fetches and compiles the wasm file itself, and sets the memory's limit.
    -sWASM_ASYNC_COMPILATION=0 -sINCOMING_MODULE_JS_API=wasmMemory --pre-js=${CMAKE_CURRENT_SOURCE_DIR}/instantiate.js
    -sIMPORTED_MEMORY -sINITIAL_MEMORY=2MB -sMAXIMUM_MEMORY=4GB
    # TextDecoder refuses shared memory.
    -sTEXTDECODER=0 -sEXPORTED_RUNTIME_METHODS=UTF8ToString,stringToUTF8)
endforeach()
