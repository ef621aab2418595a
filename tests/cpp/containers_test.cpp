#include "support.h"

namespace torchlet {
namespace {

TEST(Containers, InsertAndPopNameItemsByPosition) {
  nn::Sequential model(nn::ReLU(), nn::Linear(1, 1));
  model.insert(0, nn::Tanh());
  EXPECT_EQ(model.named_parameters()[0].first, "2.weight");
  EXPECT_EQ(model.pop(1)->name(), "ReLU");
  EXPECT_EQ(model.named_parameters()[0].first, "1.weight");
}

TEST(Containers, DictionariesAndListsRegisterTheirItems) {
  nn::ModuleDict modules;
  modules.insert("list", nn::ParameterList({ones({2}), ones({3})}));
  modules.insert("dict", nn::ParameterDict())->insert("scale", ones({1}));
  EXPECT_EQ(modules["list"]->as<nn::ParameterList>()->at(-1).numel(), 3);
  EXPECT_EQ(modules.clone()->named_parameters().back().first, "dict.scale");
  modules.pop("list");
  EXPECT_FALSE(modules.contains("list"));
}

TEST(Containers, AnEncoderRunsCopiesOfItsLayer) {
  const auto layer =
      std::make_shared<nn::TransformerEncoderLayer>(nn::TransformerEncoderLayerOptions(4, 2).dim_feedforward(6));
  nn::TransformerEncoder encoder(layer, 2);
  const Tensor input = randn({3, 1, 4});
  expect_close(encoder.forward(input), to_vector<float>(layer->forward(layer->forward(input))));
  EXPECT_EQ(layer.use_count(), 1);
}

}  // namespace
}  // namespace torchlet
