# Runs scripts/generate before every build. It rewrites only the files that change.
set(TORCHLET_GENERATED ${PROJECT_BINARY_DIR}/generated)

# Sets `result` to the generated files named after each source that `pattern` matches.
function(torchlet_generated_for result pattern folder extension)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  list(TRANSFORM sources REPLACE ".*/(.*)\\.[a-z]+$" "${TORCHLET_GENERATED}/${folder}/\\1.gen.${extension}")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

torchlet_generated_for(op_headers src/ops/*.cpp ops h)
torchlet_generated_for(binding_headers bindings/*.cpp bindings h)
torchlet_generated_for(layer_headers src/nn/*.h nn h)
torchlet_generated_for(layer_tables src/nn/*.h nn cpp)
set(TORCHLET_GENERATED_SOURCES ${layer_tables} ${TORCHLET_GENERATED}/ops/table.gen.cpp ${TORCHLET_GENERATED}/layers.gen.cpp)

find_program(TORCHLET_NODE node REQUIRED NO_CMAKE_FIND_ROOT_PATH)
add_custom_target(torchlet_generate
  COMMAND ${TORCHLET_NODE} ${PROJECT_SOURCE_DIR}/scripts/generate/main.js ${TORCHLET_GENERATED}
          $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:${PROJECT_SOURCE_DIR}/web/generated>
  BYPRODUCTS ${op_headers} ${binding_headers} ${layer_headers} ${TORCHLET_GENERATED_SOURCES}
             ${TORCHLET_GENERATED}/bindings/table.gen.cpp ${TORCHLET_GENERATED}/functions.gen.h
             ${TORCHLET_GENERATED}/layers.gen.h
  COMMENT "Generating from markers"
  COMMAND_EXPAND_LISTS)
