#pragma once

#include "aten/context.h"
