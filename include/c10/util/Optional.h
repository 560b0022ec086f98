#pragma once

#include "c10/optional.h"
