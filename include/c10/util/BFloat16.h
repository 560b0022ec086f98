#pragma once

#include "c10/half.h"
