#pragma once

#include "aten/indexing.h"
