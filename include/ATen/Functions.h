#pragma once

#include "aten/functions.h"
