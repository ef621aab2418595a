#include "support.h"

namespace torchlet {
namespace {

using Names = std::vector<std::string>;

template <class T>
Names names_of(const nn::Named<T>& named) {
  Names names;
  for (const auto& [name, value] : named) names.push_back(name);
  return names;
}

struct Scaler : nn::Cloneable<Scaler> {
  Scaler() { Scaler::reset(); }

  void reset() override {
    scale = register_parameter("scale", full({1}, 2.0));
    register_buffer("calls", zeros({1}));
    linear = register_module("linear", nn::Linear(2, 2));
  }
  Tensor forward(const Tensor& input) const { return linear->forward(input) * scale; }

  Tensor scale;
  std::shared_ptr<nn::Linear> linear;
};

TEST(Options, ChainAndReadBack) {
  const nn::LSTMCellOptions options = nn::LSTMCellOptions(20, 10).bias(false);
  EXPECT_EQ(options.input_size(), 20);
  EXPECT_EQ(options.hidden_size(), 10);
  EXPECT_FALSE(options.bias());
  EXPECT_EQ(nn::Conv1dOptions(1, 2, 3).stride(2).stride(), Dims{2});
  EXPECT_EQ(nn::Conv1dOptions(1, 2, {3}).padding("same").padding(), Value("same"));
  EXPECT_EQ(nn::LayerNormOptions({2, 3}).normalized_shape(), (Dims{2, 3}));
}

TEST(Options, AreCopiedByConstructorsAndSharedByReference) {
  nn::HardshrinkOptions options = nn::HardshrinkOptions().lambda(42.42);
  nn::Hardshrink layer(options);
  options.lambda(1);
  EXPECT_EQ(layer.options().lambda(), 42.42);

  layer.options().lambda(3);
  expect_close(layer.forward(Tensor::of<float>({3, 4})), {0, 4});
  layer.options(options);
  expect_close(layer.forward(Tensor::of<float>({1, 3})), {0, 3});
}

TEST(Options, ABadChangeIsRefusedWhole) {
  nn::Dropout layer(0.25);
  EXPECT_EQ(error_of([&] { layer.options().p(2); }), "Dropout: p must be between 0 and 1, got 2.0");
  EXPECT_EQ(layer.options().p(), 0.25);
}

TEST(Options, NewShapesNeedAReset) {
  nn::Linear layer(2, 3);
  layer.options().out_features(5);
  EXPECT_NE(error_of([&] { layer.forward(zeros({2})); }).find("call reset()"), std::string::npos);
  layer.reset();
  EXPECT_EQ(layer.forward(zeros({2})).shape(), Dims{5});
}

TEST(Module, GeluHasBothForms) {
  const Tensor input = Tensor::of<float>({-3, 1});
  expect_close(nn::GELU().forward(input), {-0.004050, 0.841345});
  expect_close(nn::GELU(nn::GELUOptions().approximate("tanh")).forward(input), {-0.003637, 0.841192});
  expect_close(nn::functional::gelu(input, "tanh"), {-0.003637, 0.841192});
}

TEST(Module, ListsItsTree) {
  Scaler model;
  EXPECT_EQ(model.name(), "Scaler");
  EXPECT_EQ(names_of(model.named_parameters()), (Names{"scale", "linear.weight", "linear.bias"}));
  EXPECT_EQ(model.parameters(false).size(), 1);
  EXPECT_EQ(names_of(model.named_buffers()), Names{"calls"});
  EXPECT_EQ(names_of(model.named_modules()), (Names{"", "linear"}));
  EXPECT_EQ(model.modules(false), model.children());
  EXPECT_EQ(names_of(model.state_dict()), (Names{"scale", "calls", "linear.weight", "linear.bias"}));

  Names visited;
  model.apply([&](nn::Module& module) { visited.push_back(module.name()); });
  EXPECT_EQ(visited, (Names{"Linear", "Scaler"}));

  model.unregister_module("linear");
  EXPECT_TRUE(model.children().empty());
}

TEST(Module, DowncastsItsChildren) {
  const nn::Sequential model(nn::Linear(2, 3), nn::ReLU());
  EXPECT_EQ(model.children()[0]->as<nn::Linear>()->options().out_features(), 3);
  EXPECT_EQ(model.children()[1]->as<nn::Linear>(), nullptr);
  EXPECT_EQ(model.at<nn::Linear>(0).weight().shape(), (Dims{3, 2}));
}

TEST(Module, SequentialRunsAClassOfTheUsers) {
  const auto scaler = std::make_shared<Scaler>();
  nn::Sequential model(scaler, nn::Tanh());
  const Tensor input = Tensor::of<float>({1, -2});
  expect_close(model.forward(input), to_vector<float>(tanh(scaler->forward(input))));
}

TEST(Module, ACloneIsEqualAndIndependent) {
  Scaler model;
  const Tensor input = Tensor::of<float>({1, -2});
  const std::vector<float> expected = to_vector<float>(model.forward(input));
  const nn::ModulePtr copy = model.clone();
  zero_(model.scale);
  zero_(model.linear->weight());
  expect_close(copy->as<Scaler>()->forward(input), expected);
  EXPECT_TRUE(copy->as<Scaler>()->scale.is_same(copy->tensor("scale")));
}

TEST(Module, StartsInEvalMode) {
  nn::Sequential model(nn::Dropout(1));
  EXPECT_FALSE(model.is_training());
  expect_close(model.forward(ones({2})), {1, 1});
  model.train();
  expect_close(model.forward(ones({2})), {0, 0});
  model.eval();
  EXPECT_FALSE(model.at(0)->is_training());
}

TEST(Module, GoesOnlyToTheCpuAndFloat32) {
  nn::Linear layer(1, 1);
  layer.to("cpu");
  layer.to(DType::kFloat32);
  layer.zero_grad();
  EXPECT_TRUE(layer.is_serializable());
  EXPECT_NE(error_of([&] { layer.to("cuda"); }).find("runs on the CPU"), std::string::npos);
}

TEST(Module, Prints) {
  const nn::Sequential model(nn::Linear(2, 3), nn::ReLU());
  EXPECT_EQ(printed(model), "Sequential(\n  (0): Linear(in_features=2, out_features=3, bias=True)\n  (1): ReLU()\n)");
  std::ostringstream line;
  nn::Hardshrink(42.42).pretty_print(line);
  EXPECT_EQ(line.str(), "Hardshrink(42.42)");
}

}  // namespace
}  // namespace torchlet
