#pragma once

#include "c10/device.h"
