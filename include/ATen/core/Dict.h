#pragma once

#include "c10/ivalue_cast.h"
#include "c10/warning.h"
