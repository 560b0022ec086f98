#pragma once

#include "nn/optim/optim.h"
