// The optimiser of exported programs, on those that `tests/programs/export.py` made to tempt it.
#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "support.h"

// Emscripten lets a program put its own allocator in front of the built-in one. The sanitized build has one there
// already, and no pool to test.
#if !__has_feature(address_sanitizer)
extern "C" void* emscripten_builtin_malloc(size_t bytes);
extern "C" void* emscripten_builtin_memalign(size_t alignment, size_t bytes);

namespace {
int allocations = 0;
}  // namespace

extern "C" void* malloc(size_t bytes) {
  ++allocations;
  return emscripten_builtin_malloc(bytes);
}

extern "C" int posix_memalign(void** block, size_t alignment, size_t bytes) {
  ++allocations;
  *block = emscripten_builtin_memalign(alignment, bytes);
  return *block != nullptr ? 0 : ENOMEM;
}
#endif

namespace torchlet::graph {
namespace {

constexpr Passes kNone = {.fold_constants = false,
                          .drop_copies = false,
                          .fold_batch_norm = false,
                          .fuse_activations = false,
                          .pack_products = false,
                          .fuse_products = false};
using Pass = bool Passes::*;

std::string fixture(std::string_view name) { return format("{}/programs/exported/{}", TORCHLET_TESTS, name); }

const Value& records() {
  static const Value recorded = load(fixture("calls.pt"));
  return recorded;
}

Passes only(Pass pass) {
  Passes passes = kNone;
  passes.*pass = true;
  return passes;
}

std::shared_ptr<ExportedProgram> open(std::string_view name, const Passes& passes) {
  return ExportedProgram::load(io::File::at_path(fixture(format("{}.pt2", name))), passes);
}

int64_t count(std::string_view name, const Passes& passes, std::string_view op) {
  return std::ranges::count(open(name, passes)->planned_ops(), op);
}

Values arguments_of(const Value& call) {
  Values arguments;
  for (const Value& own : call.find("args")->items())
    arguments.push_back(own.is_tensor() ? clone(own.to_tensor()) : own);
  return arguments;
}

// Then writes to the results, as a caller may, which must not show in the next call's.
void expect_same_and_overwrite(const Value& actual, const Value& expected) {
  if (expected.is_tensor()) {
    ASSERT_EQ(actual.describe(), expected.describe());
    const Tensor close = isclose(actual.to_tensor(), expected.to_tensor(), 1e-4, 2e-5, true);
    EXPECT_EQ(std::ranges::count(to_vector<float>(close), 0), 0) << actual.to_tensor() << expected.to_tensor();
    zero_(actual.to_tensor());
  } else if (expected.is_list()) {
    ASSERT_EQ(actual.items().size(), expected.items().size());
    for (size_t at = 0; at < expected.items().size(); ++at)
      expect_same_and_overwrite(actual.items()[at], expected.items()[at]);
  } else if (expected.is_dict()) {
    for (const auto& [key, item] : expected.entries()) expect_same_and_overwrite(*actual.find(key), item);
  } else {
    EXPECT_EQ(actual.describe(), expected.describe());
  }
}

void expect_unchanged_by(Pass pass) {
  for (const auto& [name, record] : records().entries()) {
    for (const std::string& form : {name, name + ".decomposed"}) {
      SCOPED_TRACE(form);
      const auto plain = open(form, kNone);
      const auto optimised = open(form, only(pass));
      for (const Value& call : record.find("calls")->items())
        expect_same_and_overwrite(optimised->forward(arguments_of(call)), plain->forward(arguments_of(call)));
    }
  }
}

TEST(Optimiser, FoldsWhatNeverChanges) {
  expect_unchanged_by(&Passes::fold_constants);
  for (const char* op : {"exp", "t", "tanh"}) {
    EXPECT_EQ(count("tempt_folding", kNone, op), 1) << op;
    EXPECT_EQ(count("tempt_folding", only(&Passes::fold_constants), op), 0) << op;
  }
}

TEST(Optimiser, DropsCopiesThatNothingCouldMiss) {
  expect_unchanged_by(&Passes::drop_copies);
  for (const char* op : {"contiguous", "dropout", "detach", "mul_"})
    EXPECT_LT(count("tempt_copies", only(&Passes::drop_copies), op), count("tempt_copies", kNone, op)) << op;
}

TEST(Optimiser, MakesOneCallOfTwoThatAreTheSame) {
  EXPECT_EQ(count("tempt_convolutions", kNone, "select"), 5);
  EXPECT_EQ(count("tempt_convolutions", only(&Passes::drop_copies), "select"), 4);
}

TEST(Optimiser, FoldsABatchNormIntoAConvolutionThatNothingElseReads) {
  expect_unchanged_by(&Passes::fold_batch_norm);
  const Passes passes = only(&Passes::fold_batch_norm);
  EXPECT_EQ(count("tempt_batch_norm", kNone, "batch_norm"), 6);
  EXPECT_EQ(count("tempt_batch_norm", passes, "batch_norm"), 4);
  EXPECT_EQ(count("small_network.decomposed", passes, "_native_batch_norm_legit_no_training"), 0);
}

TEST(Optimiser, FusesAResidualAddWithItsActivation) {
  expect_unchanged_by(&Passes::fuse_activations);
  const Passes passes = only(&Passes::fuse_activations);
  EXPECT_EQ(count("large_intermediates", kNone, "add"), 1);
  EXPECT_EQ(count("large_intermediates", passes, "add"), 0);
  EXPECT_EQ(count("large_intermediates", passes, "relu"), 0);
}

TEST(Optimiser, FusesWhatFollowsAConvolutionIntoIt) {
  const Passes passes = only(&Passes::fuse_activations);
  EXPECT_EQ(count("tempt_convolutions", passes, "_fused_convolution"), 10);
  // The slopes that differ by channel, and the sum whose convolution's input changes before it.
  EXPECT_EQ(count("tempt_convolutions", passes, "prelu"), 1);
  EXPECT_EQ(count("tempt_convolutions", passes, "add"), 1);
}

TEST(Optimiser, RunsProductsWithWeightsAsLinearLayers) {
  expect_unchanged_by(&Passes::pack_products);
  EXPECT_EQ(count("tempt_products", kNone, "linear"), 1);
  EXPECT_EQ(count("tempt_products", only(&Passes::pack_products), "linear"), 3);
  EXPECT_EQ(open("small_network.decomposed", {})->planned_ops().back(), "linear");
}

TEST(Optimiser, FusesTheProductsOfATransformerWithWhatSurroundsThem) {
  expect_unchanged_by(&Passes::fuse_products);
  for (const char* form : {"tempt_transformer", "tempt_transformer.decomposed"}) {
    SCOPED_TRACE(form);
    EXPECT_EQ(count(form, {}, "_linears"), 3);
    EXPECT_EQ(count(form, {}, "linear"), 4);
    EXPECT_EQ(count(form, {}, "gelu"), 1);
    EXPECT_EQ(count(form, {}, "_add_layer_norm"), 3);
  }
}

#if !__has_feature(address_sanitizer)
TEST(ExportedProgram, ASteadyForwardCallsNoMalloc) {
  for (const char* name : {"large_intermediates", "recurrent", "ranged", "branches", "shifting_state"}) {
    const Values arguments = arguments_of(records().find(name)->find("calls")->items()[0]);
    for (const std::string& form : {std::string(name), format("{}.decomposed", name)}) {
      const int at_start = allocations;
      const auto program = open(form, {});
      for (int call = 0; call < 3; ++call) program->forward(arguments);
      const int when_warm = allocations;
      ASSERT_GT(when_warm, at_start) << "allocations are not being counted";

      for (int call = 0; call < 10; ++call) program->forward(arguments);
      const int in_all = allocations;
      EXPECT_EQ(in_all, when_warm) << form;
    }
  }
}

TEST(ExportedProgram, LargeResultsNeedNoMallocEither) {
  const auto program = open("dynamic_number", {});
  const Values arguments = {ones({9}), 20'000};
  for (int call = 0; call < 3; ++call) program->forward(arguments);
  const int when_warm = allocations;

  for (int call = 0; call < 10; ++call) program->forward(arguments);
  const int in_all = allocations;
  EXPECT_EQ(in_all, when_warm);
}
#endif

}  // namespace
}  // namespace torchlet::graph
