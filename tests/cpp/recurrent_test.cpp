#include "support.h"

namespace torchlet {
namespace {

void fill_parameters(const nn::Module& module, double value) {
  for (const Tensor& parameter : module.parameters()) fill_(parameter, value);
}

TEST(Recurrent, TakesOptions) {
  nn::GRU gru(nn::GRUOptions(2, 4).num_layers(3).batch_first(false).bidirectional(true));
  const auto [output, state] = gru.forward(zeros({5, 3, 2}));
  EXPECT_EQ(output.shape(), (Dims{5, 3, 8}));
  EXPECT_EQ(state.shape(), (Dims{6, 3, 4}));
  EXPECT_EQ(gru.all_weights().size(), 24);
  EXPECT_EQ(printed(gru), "GRU(2, 4, num_layers=3, bidirectional=True)");
}

TEST(Recurrent, SharesOneSetOfOptionsAcrossModes) {
  EXPECT_EQ(nn::GRU(2, 4).options_base().mode(), nn::RNNBaseMode::kGRU);
  nn::RNN rnn(2, 4);
  rnn.options_base().mode(nn::RNNBaseMode::kRNN_RELU).batch_first(true);
  EXPECT_EQ(rnn.options().nonlinearity(), "relu");
  EXPECT_TRUE(rnn.options().batch_first());
  EXPECT_NE(error_of([&] { rnn.options_base().mode(nn::RNNBaseMode::kLSTM); }), "");
}

TEST(Recurrent, LstmCellOrdersItsGates) {
  nn::LSTMCell cell(1, 1);
  fill_parameters(cell, 0);
  copy_(cell.weight_ih(), Tensor::of<float>({1, 2, 3, 4}, {4, 1}));
  const auto [hidden, memory] = cell.forward(ones({1}));
  expect_close(hidden, {0.610320});
  expect_close(memory, {0.727443});
}

TEST(Recurrent, ProjectsTheHiddenStateOnly) {
  nn::LSTM lstm(nn::LSTMOptions(1, 2).proj_size(1));
  fill_parameters(lstm, 0.5);
  lstm.flatten_parameters();
  const auto [output, state] = lstm.forward(ones({2, 1}));
  expect_close(output, {0.514386, 0.761281});
  expect_close(std::get<1>(state), {1.43469, 1.43469});
}

TEST(Recurrent, RunsAnUnsortedPackedBatch) {
  nn::GRU gru(nn::GRUOptions(1, 1).bidirectional(true));
  fill_parameters(gru, 0.5);
  const PackedSequence packed = nn::utils::rnn::pack_sequence({ones({1, 1}), Tensor::of<float>({2, 3}, {2, 1})}, false);
  const auto [output, state] = gru.forward_with_packed_input(packed);
  expect_close(std::get<0>(nn::utils::rnn::pad_packed_sequence(output, true)),
               {0.161855, 0.161855, 0, 0, 0.114383, 0.177120, 0.177168, 0.074763});
}

TEST(Recurrent, NamesTheRuleThatAnInputBreaks) {
  EXPECT_EQ(error_of([] { nn::GRU(2, 4).forward(zeros({5, 3, 7})); }),
            "GRU: input's last dimension must be input_size (2), got shape [5, 3, 7]");
}

}  // namespace
}  // namespace torchlet
