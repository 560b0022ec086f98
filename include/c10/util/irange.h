#pragma once

#include "c10/irange.h"
