#pragma once

#include "c10/str.h"
