#include "support.h"

namespace torchlet {
namespace {

std::string fixture(const char* name) { return format("{}/loading/{}", TORCHLET_TESTS, name); }

TEST(Loading, AModuleFindsItsWeightsInACheckpoint) {
  nn::Linear head(4, 7);
  head.load(fixture("checkpoints/lightning.ckpt"));

  const Value expected = load(fixture("checkpoints/expected.safetensors"));
  EXPECT_EQ(to_vector<float>(head.weight()), to_vector<float>(expected.find("head.weight")->to_tensor()));
}

TEST(Loading, AnIndexFindsItsShards) {
  nn::Linear layer(2, 1);
  layer.load(fixture("variants/model.bin.index.json"));
  expect_close(layer.forward(Tensor::of<float>({10, 100})), {213});
}

TEST(Loading, SavedBytesLoadIntoAnotherModule) {
  const nn::Linear saved(3, 2);
  nn::Linear loaded(3, 2);
  loaded.load(saved.save());
  EXPECT_EQ(to_vector<float>(loaded.weight()), to_vector<float>(saved.weight()));
}

TEST(Loading, TensorsOutliveTheBytesTheyCameFrom) {
  std::vector<std::byte> bytes = save(Value(Entries{{"x", Tensor::of<float>({1, 2})}}));
  const Value loaded = load(bytes);
  std::ranges::fill(bytes, std::byte{0});
  expect_close(loaded.find("x")->to_tensor(), {1, 2});
}

TEST(Loading, AMissingKeyIsAnErrorOnlyIfStrict) {
  nn::Linear layer(1, 1);
  const nn::Named<Tensor> state = {{"fc.weight", Tensor::of<float>({5}, {1, 1})}};
  EXPECT_NE(error_of([&] { layer.load_state_dict(state); }).find("missing keys (1): 'bias'"), std::string::npos);

  const nn::IncompatibleKeys keys = layer.load_state_dict(state, {.strict = false, .prefix = "fc."});
  EXPECT_EQ(keys.missing_keys, std::vector<std::string>{"bias"});
  expect_close(layer.weight(), {5});
}

TEST(Loading, AMissingFileIsNamed) {
  EXPECT_EQ(error_of([] { load("absent.pt"); }), "load: could not open absent.pt");
}

}  // namespace
}  // namespace torchlet
