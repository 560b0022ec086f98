#pragma once

#include "c10/accumulate.h"
