#pragma once

#include "aten/dispatch.h"
