// Written by generate.py from groups/losses.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("losses");

TEST_CASE("mse_loss(x, y, reduction='none')") {
  check_op(
      [](const Inputs& in) -> Tensor { return mse_loss(in["x"], in["y"], {.reduction = Reduction::None}); });
}

TEST_CASE("mse_loss(x, y, reduction='mean')") {
  check_op(
      [](const Inputs& in) -> Tensor { return mse_loss(in["x"], in["y"], {.reduction = Reduction::Mean}); });
}

TEST_CASE("mse_loss(x, y, reduction='sum')") {
  check_op(
      [](const Inputs& in) -> Tensor { return mse_loss(in["x"], in["y"], {.reduction = Reduction::Sum}); });
}

TEST_CASE("cross_entropy(x, y)") {
  check_op([](const Inputs& in) -> Tensor { return cross_entropy(in["x"], in["y"]); });
}

TEST_CASE("cross_entropy(x, y, weight=c_w, ignore_index=1, label_smoothing=0.1)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"], {.weight = in["c_w"], .ignore_index = 1, .label_smoothing = 0.1});
  });
}

TEST_CASE("cross_entropy(x, y, reduction='none')") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"], {.reduction = Reduction::None});
  });
}

TEST_CASE("cross_entropy(x, softmax(y, 1))") {
  check_op([](const Inputs& in) -> Tensor { return cross_entropy(in["x"], softmax(in["y"], 1)); });
}

TEST_CASE("nll_loss(log_softmax(x, 1), y)") {
  check_op([](const Inputs& in) -> Tensor { return nll_loss(log_softmax(in["x"], 1), in["y"]); });
}

TEST_CASE("binary_cross_entropy(p, c_y)") {
  check_op([](const Inputs& in) -> Tensor { return binary_cross_entropy(in["p"], in["c_y"]); });
}

TEST_CASE("binary_cross_entropy_with_logits(x, c_y)") {
  check_op([](const Inputs& in) -> Tensor { return binary_cross_entropy_with_logits(in["x"], in["c_y"]); });
}

TEST_CASE("nll_loss(x, y, weight=c_w, ignore_index=2, reduction='none')") {
  check_op([](const Inputs& in) -> Tensor {
    return nll_loss(in["x"], in["y"], {.weight = in["c_w"], .ignore_index = 2, .reduction = Reduction::None});
  });
}

TEST_CASE("nll_loss(x, y, weight=c_w, ignore_index=2, reduction='mean')") {
  check_op([](const Inputs& in) -> Tensor {
    return nll_loss(in["x"], in["y"], {.weight = in["c_w"], .ignore_index = 2, .reduction = Reduction::Mean});
  });
}

TEST_CASE("nll_loss(x, y, weight=c_w, ignore_index=2, reduction='sum')") {
  check_op([](const Inputs& in) -> Tensor {
    return nll_loss(in["x"], in["y"], {.weight = in["c_w"], .ignore_index = 2, .reduction = Reduction::Sum});
  });
}

TEST_CASE("cross_entropy(x, y, weight=c_w, ignore_index=2, reduction='none')") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"],
                         {.weight = in["c_w"], .ignore_index = 2, .reduction = Reduction::None});
  });
}

TEST_CASE("cross_entropy(x, y, weight=c_w, ignore_index=2, reduction='mean')") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"],
                         {.weight = in["c_w"], .ignore_index = 2, .reduction = Reduction::Mean});
  });
}

TEST_CASE("cross_entropy(x, y, weight=c_w, ignore_index=2, reduction='sum')") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"],
                         {.weight = in["c_w"], .ignore_index = 2, .reduction = Reduction::Sum});
  });
}

TEST_CASE("cross_entropy(x, y, reduction='none', label_smoothing=0.2)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"], {.reduction = Reduction::None, .label_smoothing = 0.2});
  });
}

TEST_CASE("cross_entropy(x, y, reduction='mean', label_smoothing=0.2)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"], {.reduction = Reduction::Mean, .label_smoothing = 0.2});
  });
}

TEST_CASE("cross_entropy(x, y, reduction='sum', label_smoothing=0.2)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["y"], {.reduction = Reduction::Sum, .label_smoothing = 0.2});
  });
}

TEST_CASE("cross_entropy(x, p, weight=c_w, reduction='none', label_smoothing=0.2)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["p"],
                         {.weight = in["c_w"], .reduction = Reduction::None, .label_smoothing = 0.2});
  });
}

TEST_CASE("cross_entropy(x, p, weight=c_w, reduction='mean', label_smoothing=0.2)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["p"],
                         {.weight = in["c_w"], .reduction = Reduction::Mean, .label_smoothing = 0.2});
  });
}

TEST_CASE("cross_entropy(x, p, weight=c_w, reduction='sum', label_smoothing=0.2)") {
  check_op([](const Inputs& in) -> Tensor {
    return cross_entropy(in["x"], in["p"],
                         {.weight = in["c_w"], .reduction = Reduction::Sum, .label_smoothing = 0.2});
  });
}

TEST_CASE("cross_entropy(x, y) + nll_loss(x, y)") {
  check_op([](const Inputs& in) -> Tensor {
    return (cross_entropy(in["x"], in["y"]) + nll_loss(in["x"], in["y"]));
  });
}

TEST_CASE("cross_entropy(x, y) #2") {
  check_op([](const Inputs& in) -> Tensor { return cross_entropy(in["x"], in["y"]); });
}

TEST_CASE("cross_entropy(c_x, y)") {
  check_op([](const Inputs& in) -> Tensor { return cross_entropy(in["c_x"], in["y"]); });
}

TEST_CASE("binary_cross_entropy(p, c_y, weight=c_w, reduction='none')") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy(in["p"], in["c_y"], {.weight = in["c_w"], .reduction = Reduction::None});
  });
}

TEST_CASE("binary_cross_entropy(p, c_y, weight=c_w, reduction='mean')") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy(in["p"], in["c_y"], {.weight = in["c_w"], .reduction = Reduction::Mean});
  });
}

TEST_CASE("binary_cross_entropy(p, c_y, weight=c_w, reduction='sum')") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy(in["p"], in["c_y"], {.weight = in["c_w"], .reduction = Reduction::Sum});
  });
}

TEST_CASE("binary_cross_entropy(p, y)") {
  check_op([](const Inputs& in) -> Tensor { return binary_cross_entropy(in["p"], in["y"]); });
}

TEST_CASE("binary_cross_entropy(c_p, c_y, reduction='none')") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy(in["c_p"], in["c_y"], {.reduction = Reduction::None});
  });
}

TEST_CASE("binary_cross_entropy(p, c_y) #2") {
  check_op([](const Inputs& in) -> Tensor { return binary_cross_entropy(in["p"], in["c_y"]); });
}

TEST_CASE("binary_cross_entropy_with_logits(x, y, weight=c_w, reduction='none', pos_weight=c_positive)") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy_with_logits(
        in["x"], in["y"],
        {.weight = in["c_w"], .reduction = Reduction::None, .pos_weight = in["c_positive"]});
  });
}

TEST_CASE("binary_cross_entropy_with_logits(x, y, weight=c_w, reduction='mean', pos_weight=c_positive)") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy_with_logits(
        in["x"], in["y"],
        {.weight = in["c_w"], .reduction = Reduction::Mean, .pos_weight = in["c_positive"]});
  });
}

TEST_CASE("binary_cross_entropy_with_logits(x, y, weight=c_w, reduction='sum', pos_weight=c_positive)") {
  check_op([](const Inputs& in) -> Tensor {
    return binary_cross_entropy_with_logits(
        in["x"], in["y"], {.weight = in["c_w"], .reduction = Reduction::Sum, .pos_weight = in["c_positive"]});
  });
}

TEST_CASE("l1_loss(x, y)") {
  check_op([](const Inputs& in) -> Tensor { return l1_loss(in["x"], in["y"]); });
}

TEST_CASE("smooth_l1_loss(x, y)") {
  check_op([](const Inputs& in) -> Tensor { return smooth_l1_loss(in["x"], in["y"]); });
}

TEST_CASE("huber_loss(x, y)") {
  check_op([](const Inputs& in) -> Tensor { return huber_loss(in["x"], in["y"]); });
}

TEST_CASE("cosine_similarity(x, y)") {
  check_op([](const Inputs& in) -> Tensor { return cosine_similarity(in["x"], in["y"]); });
}

TEST_CASE("kl_div(log_softmax(x, 1), c_p, reduction='sum')") {
  check_op([](const Inputs& in) -> Tensor {
    return kl_div(log_softmax(in["x"], 1), in["c_p"], {.reduction = Reduction::Sum});
  });
}

TEST_CASE("smooth_l1_loss(x, y, reduction='none', beta=0.5) + huber_loss(x, y, delta=2)") {
  check_op([](const Inputs& in) -> Tensor {
    return (smooth_l1_loss(in["x"], in["y"], {.reduction = Reduction::None, .beta = 0.5}) +
            huber_loss(in["x"], in["y"], {.delta = 2}));
  });
}

TEST_CASE("smooth_l1_loss(x, y, beta=0)") {
  check_op([](const Inputs& in) -> Tensor { return smooth_l1_loss(in["x"], in["y"], {.beta = 0}); });
}

TEST_CASE("kl_div(x, y, reduction='batchmean', log_target=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return kl_div(in["x"], in["y"], {.reduction = Reduction::Batchmean, .log_target = true});
  });
}

TEST_CASE("kl_div(x, p)") {
  check_op([](const Inputs& in) -> Tensor { return kl_div(in["x"], in["p"]); });
}

TEST_CASE("kl_div(x, c_p, reduction='none')") {
  check_op(
      [](const Inputs& in) -> Tensor { return kl_div(in["x"], in["c_p"], {.reduction = Reduction::None}); });
}

TEST_SUITE_END();

}  // namespace gradus::testing
