#pragma once

#include "c10/intrusive_ptr.h"
