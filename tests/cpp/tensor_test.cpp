#include "support.h"

namespace torchlet {
namespace {

TEST(Tensor, ViewsAliasTheirBase) {
  const Tensor base = view(arange(6.0), {2, 3});
  mul_(select(t(base), 0, 1), 10);
  expect_close(base, {0, 10, 2, 3, 40, 5});
}

TEST(Tensor, OperatorsBroadcastAndPromote) {
  const Tensor sum = Tensor::of<int64_t>({1, 2}, {2, 1}) + Tensor::of<float>({0.5, 1.5});
  EXPECT_EQ(sum.dtype(), DType::kFloat32);
  expect_close(sum, {1.5, 2.5, 2.5, 3.5});
  EXPECT_EQ((arange(3) * 2).dtype(), DType::kInt64);
}

TEST(Tensor, IndexesAsPythonDoes) {
  const Tensor grid = view(arange(12), {3, 4});
  expect_close(index(grid, {"1:", -1}), {7, 11});
  expect_close(index(grid, {gt(grid, 9)}), {10, 11});
  index_put_(grid, {":", 0}, -1);
  expect_close(sum(grid, {1}), {5, 17, 29});
}

TEST(Tensor, PrintsAsPyTorchDoes) { EXPECT_EQ(printed(Tensor::of<float>({1, 2.5})), "tensor([1.0000, 2.5000])"); }

TEST(Tensor, AnErrorNamesTheOpTheRuleAndTheInput) {
  EXPECT_EQ(error_of([] { view(zeros({2, 3}), {4}); }), "view: the new shape must hold the same 6 elements, got [4]");
}

TEST(Tensor, StorageIsFreedWithItsLastView) {
  const double before = Storage::live_bytes();
  {
    const Tensor row = select(zeros({4, 8}), 0, 1);
    EXPECT_EQ(Storage::live_bytes(), before + (4 * 8 * sizeof(float)));
  }
  EXPECT_EQ(Storage::live_bytes(), before);
}

}  // namespace
}  // namespace torchlet
