#pragma once

#include "c10/scalar_type.h"
