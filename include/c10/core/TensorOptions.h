#pragma once

#include "c10/tensor_options.h"
