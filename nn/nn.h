// Modules, the built-in layers and initialisers.
#pragma once

#include <gradus/nn/init.h>
#include <gradus/nn/layers/activation.h>
#include <gradus/nn/layers/batch_norm.h>
#include <gradus/nn/layers/conv.h>
#include <gradus/nn/layers/dropout.h>
#include <gradus/nn/layers/embedding.h>
#include <gradus/nn/layers/group_norm.h>
#include <gradus/nn/layers/layer_norm.h>
#include <gradus/nn/layers/lazy.h>
#include <gradus/nn/layers/linear.h>
#include <gradus/nn/layers/pool.h>
#include <gradus/nn/layers/sequential.h>
#include <gradus/nn/layers/shaping.h>
#include <gradus/nn/layers/upsample.h>
#include <gradus/nn/layers/wrappers.h>
#include <gradus/nn/model_file/model_file.h>
#include <gradus/nn/module/check_parameters.h>
#include <gradus/nn/module/clone.h>
#include <gradus/nn/module/layer.h>
#include <gradus/nn/module/module.h>
#include <gradus/nn/sequences/attention.h>
#include <gradus/nn/sequences/recurrent.h>
#include <gradus/nn/sequences/recurrent_cell.h>
#include <gradus/nn/sequences/transformer.h>
#include <gradus/nn/summary.h>
