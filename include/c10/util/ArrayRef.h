#pragma once

#include "c10/array_ref.h"
