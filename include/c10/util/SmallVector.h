#pragma once

#include "c10/small_vector.h"
