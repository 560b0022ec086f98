#pragma once

#include "autograd/torch_functions.h"
