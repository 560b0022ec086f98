#pragma once

#include "autograd/engine.h"
#include "autograd/torch_functions.h"
