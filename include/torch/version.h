#pragma once

#include "nn/version.h"
