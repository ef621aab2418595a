// What libFuzzer calls with each input. A file must load or be refused with an `Error`, and leave nothing behind.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "graph/exported_program.h"
#include "io/checkpoint.h"
#include "ops/creation.gen.h"

namespace torchlet {
namespace {

using Bytes = std::span<const std::byte>;

constexpr int64_t kDynamicSize = 4;

bool reads_programs = false;
int witness = -1;

// Something that the program may accept. Inputs that were exported inside lists or dicts are refused, being flat.
Value example_of(const Value& input) {
  if (const Value* value = input.find("value")) return input.find("is_dynamic") != nullptr ? kDynamicSize : *value;
  Dims shape;
  for (const Value& size : input.find("shape")->items()) {
    shape.push_back(size.is_scalar() ? size.to_scalar().to<int64_t>() : kDynamicSize);
  }
  return ops::ones(shape, input.find("dtype")->to_dtype());
}

void run_program(Bytes bytes) {
  const Value description = graph::ExportedProgram::describe(io::File::borrowing(bytes));
  const auto program = graph::ExportedProgram::load(bytes);
  Values inputs;
  for (const Value& input : description.find("inputs")->items()) inputs.push_back(example_of(input));
  program->forward(inputs);
}

// libFuzzer saves an input from a signal handler or a timer, and WebAssembly has neither. So `main.js` reads this file.
void leave_for_witness(Bytes bytes) {
  if (witness < 0) return;
  if (ftruncate(witness, bytes.size()) != 0 || pwrite(witness, bytes.data(), bytes.size(), 0) < 0) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  constexpr std::string_view kWitness = "--witness=";
  for (const std::string_view argument : std::span(*arguments, *count)) {
    reads_programs |= argument == "--programs";
    if (argument.starts_with(kWitness)) witness = creat(&argument[kWitness.size()], S_IRUSR | S_IWUSR);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes bytes = std::as_bytes(std::span(data, size));
  leave_for_witness(bytes);

  const int tensors_before = Tensor::live_count();
  try {
    if (reads_programs) {
      run_program(bytes);
    } else {
      load(bytes);
    }
  } catch (const Error&) {              // NOLINT(bugprone-empty-catch): these three are refusals.
  } catch (const std::bad_alloc&) {     // NOLINT(bugprone-empty-catch)
  } catch (const std::length_error&) {  // NOLINT(bugprone-empty-catch)
  }
  if (Tensor::live_count() != tensors_before) {
    std::fputs("a tensor leaked\n", stderr);
    std::abort();
  }
  return 0;
}

}  // namespace torchlet
