#pragma once

#include "aten/tensor.h"
