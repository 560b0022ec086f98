#pragma once

#include "c10/scalar.h"
