#pragma once

#include "aten/parallel/parallel.h"
