#include <gradus/nn/module/internal/eval_scope.h>
#include <gradus/train/internal/scoreboard.h>

namespace gradus::train {

Scores evaluate(nn::Layer& model, const Loss& loss, data::DataLoader& loader,
                const EvaluateOptions& options) {
  detail::check_loader("evaluate", "loader", loader, options.world);
  const detail::EvalScope evaluating(model);
  detail::Scoreboard board(loss, options.metrics, options.world);
  for (const data::Batch& batch : loader) {
    if (detail::gave_repeat(loader)) {
      const auto first_outputs = [&](int64_t count) { return model(batch.inputs.narrow(0, 0, count)); };
      board.add_all_but_last(batch.inputs.size(0), first_outputs, batch.targets);
    } else {
      board.add(model(batch.inputs), batch.targets);
    }
  }
  return board.scores();
}

}  // namespace gradus::train
