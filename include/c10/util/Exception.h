#pragma once

#include "c10/error.h"
#include "c10/warning.h"
