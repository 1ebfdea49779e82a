// Modules, the built-in layers and initialisers.
#pragma once

#include <gradus/nn/activation.h>
#include <gradus/nn/attention.h>
#include <gradus/nn/batch_norm.h>
#include <gradus/nn/check_parameters.h>
#include <gradus/nn/clone.h>
#include <gradus/nn/conv.h>
#include <gradus/nn/dropout.h>
#include <gradus/nn/embedding.h>
#include <gradus/nn/group_norm.h>
#include <gradus/nn/init.h>
#include <gradus/nn/layer.h>
#include <gradus/nn/layer_norm.h>
#include <gradus/nn/lazy.h>
#include <gradus/nn/linear.h>
#include <gradus/nn/model_file.h>
#include <gradus/nn/module.h>
#include <gradus/nn/pool.h>
#include <gradus/nn/recurrent.h>
#include <gradus/nn/recurrent_cell.h>
#include <gradus/nn/sequential.h>
#include <gradus/nn/shaping.h>
#include <gradus/nn/summary.h>
#include <gradus/nn/transformer.h>
#include <gradus/nn/upsample.h>
#include <gradus/nn/wrappers.h>
