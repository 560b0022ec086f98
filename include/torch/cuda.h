#pragma once

#include "autograd/devices.h"
