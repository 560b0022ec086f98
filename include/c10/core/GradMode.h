#pragma once

#include "c10/grad_mode.h"
