#pragma once

#include "c10/class_type.h"
